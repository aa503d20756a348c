// "GGUF", a version, the numbers of tensors and keys, the keys, then each tensor's name, extents (innermost first),
// type and offset. The data start at the next multiple of the alignment. A big-endian file shows only in its version.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "readers/tensors/tensor.hpp"

namespace inferbudget {
namespace {

class Cursor {
 public:
  explicit Cursor(const ByteFile& file) : file_(file) {}

  void skip(std::uint64_t count, std::size_t width = 1) {
    if (count > (file_.size() - at) / width) throw Error("the header is cut short or damaged at byte {}", at);
    at += count * width;
    if (at > limits::kTensorHeaderBytes) throw Error("the header is larger than {} bytes", limits::kTensorHeaderBytes);
  }
  std::string_view take(std::uint64_t size) {
    const std::size_t begin = at;
    skip(size);
    if (at > window_start_ + window_.size()) {
      window_.resize(std::min(file_.size() - begin, std::max(size, limits::kMiB / 16)));
      file_.read(window_start_ = begin, window_);
    }
    return std::string_view(window_).substr(begin - window_start_, size);
  }
  template <typename Number>
  Number number() {
    Number value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return is_big_endian ? std::byteswap(value) : value;
  }
  std::string text() { return std::string(take(number<std::uint64_t>())); }

  void skip_values(std::uint32_t type, std::uint64_t count, bool in_array = false) {
    constexpr std::uint32_t kString = 8;
    constexpr std::uint32_t kArray = 9;
    static constexpr auto kWidths = std::to_array<std::size_t>({1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8});
    if (type >= kWidths.size() || (type == kArray && in_array))
      throw Error("a key has the impossible type {} at byte {}", type, at);
    if (type == kArray) {
      const auto inner = number<std::uint32_t>();
      return skip_values(inner, number<std::uint64_t>(), true);
    }
    if (type != kString) return skip(count, kWidths.at(type));
    for (; count > 0; --count) skip(number<std::uint64_t>());
  }

  std::size_t at = 0;
  bool is_big_endian = false;

 private:
  const ByteFile& file_;
  std::string window_;
  std::size_t window_start_ = 0;
};

Tensor read_tensor(Cursor& cursor, const ByteFile& file) {
  Tensor tensor{.name = cursor.text(), .file = file, .is_big_endian = cursor.is_big_endian};
  const auto rank = cursor.number<std::uint32_t>();
  if (rank > 4) throw Error("'{}' claims {} dimensions", shorten(tensor.name, 80), rank);
  for (std::uint32_t i = 0; i < rank; ++i) tensor.shape.insert(tensor.shape.begin(), cursor.number<std::uint64_t>());
  tensor.type = &gguf_data_type(cursor.number<std::uint32_t>());
  tensor.offset = cursor.number<std::uint64_t>();
  if (tensor.is_big_endian && tensor.type->block_elements > 1)
    throw Error("big-endian {} cannot be checked", tensor.type->name);
  return tensor;
}

}  // namespace

bool is_gguf(std::string_view head) { return head.starts_with("GGUF") && head.substr(0, 8).contains('\0'); }

std::vector<Tensor> list_gguf(const ByteFile& file) {
  Cursor cursor(file);
  cursor.skip(4);
  auto version = cursor.number<std::uint32_t>();
  cursor.is_big_endian = version == std::byteswap(3U);
  if (version != 2 && version != 3 && !cursor.is_big_endian)
    throw Error("GGUF version {} cannot be read, only 2 and 3", version);
  const auto count = cursor.number<std::uint64_t>();
  std::size_t alignment = 32;
  for (auto keys = cursor.number<std::uint64_t>(); keys > 0; --keys) {
    const bool is_alignment = cursor.text() == "general.alignment";
    const auto type = cursor.number<std::uint32_t>();
    is_alignment&& type == 4 ? void(alignment = cursor.number<std::uint32_t>()) : cursor.skip_values(type, 1);
  }
  if (!std::has_single_bit(alignment)) throw Error("the alignment {} is no power of two", alignment);
  if (count > limits::kOutputs) throw Error("the header claims {} tensors", count);
  std::vector<Tensor> tensors;
  while (tensors.size() < count) tensors.push_back(read_tensor(cursor, file));
  const auto aligned = [&](std::size_t offset) { return (offset + alignment - 1) / alignment * alignment; };
  std::size_t next = 0;
  for (Tensor& tensor : tensors) {
    if (tensor.offset != next) throw Error("there is a gap or an overlap before '{}'", shorten(tensor.name, 80));
    next = aligned(next + tensor.bytes());
    tensor.offset += aligned(cursor.at);
  }
  return tensors;
}

}  // namespace inferbudget
