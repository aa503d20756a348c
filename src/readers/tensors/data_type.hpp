#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace inferbudget {

/// How a tensor's elements lie in bytes. A plain type's block is one element.
struct DataType {
  /// Takes little-endian blocks, and adds the index of each that has a NaN or an infinity to `found`.
  using Scan = void (*)(std::span<const char> bytes, std::size_t block_bytes, std::vector<std::size_t>& found);
  using Decode = void (*)(const char* bytes, std::span<double> into);

  /// As safetensors and GGUF spell it.
  std::string_view name;
  /// Its number in GGUF, or -1.
  int gguf = -1;
  std::size_t block_bytes = 1;
  std::size_t block_elements = 1;
  /// Null if every value is finite.
  Scan scan = nullptr;
  /// Null for packed and quantised types.
  Decode decode = nullptr;
  /// torch.testing's tolerances.
  double atol = 0;
  double rtol = 0;

  [[nodiscard]] bool is_whole_number() const { return decode != nullptr && scan == nullptr; }
};

/// Both fail for a type that cannot be checked.
const DataType& data_type_named(std::string_view name);
const DataType& gguf_data_type(std::uint32_t number);

}  // namespace inferbudget
