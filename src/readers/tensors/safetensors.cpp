// Eight bytes for the header's length, then {"name": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}, ...}.
// The tensors tile the rest of the file exactly.
#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "parse/json.hpp"
#include "readers/tensors/tensor.hpp"

namespace inferbudget {
namespace {

Extents sizes_in(const Value& entry, std::string_view key) {
  const auto is_size = [](const Value& size) {
    return size.number() >= 0 && size.number() < 1e17 && std::fmod(size.number().value_or(0), 1) == 0;
  };
  if (!entry[key].is_list() || !std::ranges::all_of(entry[key].elements(), is_size))
    throw Error("'{}' has no sound {}", shorten(entry.key(), 80), key);
  Extents sizes;
  for (const Value& size : entry[key].elements()) sizes.push_back(static_cast<std::size_t>(size.number().value_or(0)));
  return sizes;
}

}  // namespace

bool is_safetensors(std::string_view head) {
  return head.size() > 8 && head.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

std::vector<Tensor> list_safetensors(const ByteFile& file) {
  std::uint64_t length = 0;
  file.read(0, {reinterpret_cast<char*>(&length), sizeof length});
  if (length > std::min(limits::kTensorHeaderBytes, file.size() - sizeof length))
    throw Error("the header claims {} bytes, which is more than the file has or the format allows", length);
  std::string text(length, ' ');
  file.read(sizeof length, text);
  const std::size_t start = sizeof length + length;
  JsonParser parser;
  const Value header = parser.parse(std::move(text), {});
  std::vector<Tensor> tensors;
  for (const Value& entry : header.members()) {
    if (entry.key() == "__metadata__") continue;
    const bool is_complex = entry["dtype"].text() == "C64";
    const Extents range = sizes_in(entry, "data_offsets");
    Tensor& tensor =
        tensors.emplace_back(std::string(entry.key()), &data_type_named(is_complex ? "F32" : entry["dtype"].text()),
                             sizes_in(entry, "shape"), file);
    if (is_complex) tensor.shape.push_back(2);
    if (range.size() != 2 || range[0] + tensor.bytes() != range[1])
      throw Error("the data_offsets of '{}' do not fit its shape", shorten(tensor.name, 80));
    tensor.offset = start + range[0];
  }
  std::ranges::sort(tensors, {}, [](const Tensor& tensor) { return std::pair(tensor.offset, tensor.bytes()); });
  std::size_t end = start;
  for (const Tensor& tensor : tensors) {
    if (tensor.offset != std::exchange(end, end + tensor.bytes()))
      throw Error("there is a gap or an overlap before '{}'", shorten(tensor.name, 80));
  }
  if (end < file.size()) throw Error("{} bytes follow the last tensor", file.size() - end);
  return tensors;
}

}  // namespace inferbudget
