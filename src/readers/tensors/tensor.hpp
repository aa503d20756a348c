#pragma once

#include <string>
#include <vector>

#include "io/byte_file.hpp"
#include "model/output.hpp"
#include "readers/tensors/data_type.hpp"

namespace inferbudget {

/// Where a tensor lies, and how.
struct Tensor {
  std::string name;
  const DataType* type = nullptr;
  /// Outermost first.
  Extents shape;
  ByteFile file;
  std::size_t offset = 0;
  bool is_big_endian = false;
  /// The first axis runs fastest.
  bool is_column_major = false;

  /// Fails unless it is whole blocks.
  [[nodiscard]] std::size_t bytes() const;
  /// Whole blocks from this byte of it on, in little-endian order.
  void read(std::size_t from, std::span<char> into) const;
  /// The place in row-major order of the element that lies at this one.
  [[nodiscard]] std::size_t position_of(std::size_t stored) const;
  /// Its numbers stay in the file.
  [[nodiscard]] Output output() const;
};

/// The NaN and infinite elements of a tensor; for a quantised one, its blocks with such a scale.
struct Damage {
  std::size_t count = 0;
  /// In row-major order.
  std::size_t first = SIZE_MAX;
};
std::vector<Damage> scan(const std::vector<Tensor>& tensors, std::size_t threads, const Progress& progress);

// Each of these fails unless the header is sound.
std::vector<Tensor> list_safetensors(const ByteFile& file);
std::vector<Tensor> list_npy(const ByteFile& file);
std::vector<Tensor> list_npz(const ByteFile& file);
std::vector<Tensor> list_gguf(const ByteFile& file);

bool is_safetensors(std::string_view head);
bool is_npy(std::string_view head);
bool is_npz(std::string_view head);
bool is_gguf(std::string_view head);

}  // namespace inferbudget
