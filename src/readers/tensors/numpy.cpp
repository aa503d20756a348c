// "\x93NUMPY", a version, the header's length, then {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } and
// data. An .npz is a zip of such files. The header is only matched, and objects, which are pickles, are refused.
#include <re2/re2.h>
#include <unistd.h>
#include <zip.h>

#include <array>
#include <map>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "readers/tensors/tensor.hpp"

namespace inferbudget {
namespace {

/// For a `descr` without its byte order.
const DataType& type_of(const std::string& code) {
  static const std::map<std::string, std::string_view> names{
      {"f8", "F64"},  {"f4", "F32"},  {"f2", "F16"}, {"f1", "F8_E5M2"}, {"c8", "F32"},
      {"c16", "F64"}, {"b1", "BOOL"}, {"i1", "I8"},  {"i2", "I16"},     {"i4", "I32"},
      {"i8", "I64"},  {"u1", "U8"},   {"u2", "U16"}, {"u4", "U32"},     {"u8", "U64"}};
  if (code.starts_with('O')) throw Error("it holds Python objects, which are a pickle and are never loaded");
  if (code.starts_with('V'))
    throw Error("the file does not say what its '{}' bytes are; save bfloat16 and float8 as safetensors",
                shorten(code, 20));
  return data_type_named(names.contains(code) ? names.at(code) : code);
}

/// The array that fills the file from `start` on.
Tensor array_at(const ByteFile& file, std::size_t start, std::string name) {
  std::array<char, 8> magic{};
  file.read(start, magic);
  if (!is_npy({magic.data(), magic.size()}) || magic[6] < 1 || magic[6] > 3)
    throw Error("'{}' is no .npy of version 1, 2 or 3", name);
  std::uint32_t length = 0;
  const std::size_t width = magic[6] == 1 ? 2 : 4;
  file.read(start + magic.size(), {reinterpret_cast<char*>(&length), width});
  if (length > limits::kMiB) throw Error("the header claims {} bytes", length);
  std::string header(length, ' ');
  file.read(start + magic.size() + width, header);

  static const RE2 descr(R"(^[^\[]*['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]*)['"])", RE2::Latin1);
  static const RE2 order(R"(['"]fortran_order['"]\s*:\s*(True|False))", RE2::Latin1);
  static const RE2 shape(R"(['"]shape['"]\s*:\s*\(((?:\s*\d{1,17}L?\s*,){0,32}\s*(?:\d{1,17}L?)?)\s*\))", RE2::Latin1);
  static const RE2 extent(R"((\d+))");
  std::string endian;
  std::string code;
  std::string is_fortran;
  re2::StringPiece extents;
  if (!RE2::PartialMatch(header, descr, &endian, &code) || !RE2::PartialMatch(header, order, &is_fortran) ||
      !RE2::PartialMatch(header, shape, &extents))
    throw Error("the header of '{}' is damaged, or is of an array of records, which cannot be checked", name);
  Tensor tensor{std::move(name), &type_of(code),      {}, file, start + magic.size() + width + length,
                endian == ">",   is_fortran == "True"};
  for (std::size_t size = 0; RE2::FindAndConsume(&extents, extent, &size);) tensor.shape.push_back(size);
  // The two parts of a complex number are the axis that runs fastest.
  if (code.starts_with('c')) tensor.shape.insert(tensor.is_column_major ? tensor.shape.begin() : tensor.shape.end(), 2);
  if (tensor.offset + tensor.bytes() != file.size())
    throw Error("'{}' is cut short, or has bytes left over: its shape needs {} and there are {}", tensor.name,
                tensor.bytes(), file.size() - tensor.offset);
  return tensor;
}

}  // namespace

bool is_npy(std::string_view head) { return head.starts_with("\x93NUMPY"); }
bool is_npz(std::string_view head) { return head.starts_with("PK\x03\x04") && head.contains(".npy"); }

std::vector<Tensor> list_npy(const ByteFile& file) { return {array_at(file, 0, "array")}; }

std::vector<Tensor> list_npz(const ByteFile& file) {
  const int descriptor = dup(file.descriptor());
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_fdopen(descriptor, 0, nullptr), zip_discard);
  if (!archive) {
    close(descriptor);
    throw Error("the zip is cut short or damaged");
  }
  ByteFile unpacked;
  std::vector<Tensor> tensors;
  for (zip_uint64_t i = 0; std::cmp_less(i, zip_get_num_entries(archive.get(), 0)); ++i) {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(zip_fopen_index(archive.get(), i, 0), zip_fclose);
    const char* const name = zip_get_name(archive.get(), i, 0);
    if (!member || name == nullptr) throw Error("the zip cannot be read: {}", zip_strerror(archive.get()));
    const std::size_t start = unpacked.size();
    unpacked.append([&](char* buffer, std::size_t size) {
      if (unpacked.size() > std::max(limits::kFreelyInflated, limits::kInflation * file.size()))
        throw Error("decompresses to more than {} times its size", limits::kInflation);
      const zip_int64_t got = zip_fread(member.get(), buffer, size);
      if (got < 0) throw Error("the zip is damaged in '{}': {}", name, zip_file_strerror(member.get()));
      return static_cast<std::size_t>(got);
    });
    const std::string_view path = name;
    tensors.push_back(array_at(unpacked, start, std::string(path.substr(0, path.rfind(".npy")))));
  }
  return tensors;
}

}  // namespace inferbudget
