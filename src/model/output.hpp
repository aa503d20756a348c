#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace inferbudget {

using Extents = std::vector<std::size_t>;

/// One record's answer, or one tensor.
struct Output {
  enum class Form : std::uint8_t {
    /// Only `digest` tells it from another: text, or token ids in a snapshot.
    text,
    fractions,
    whole_numbers,
    /// The bytes of a data type that can be scanned but not decoded.
    opaque,
    /// Numbers that a snapshot had no room for.
    left_out,
  };

  /// As it may be shown. Empty for outputs that are paired by their position.
  std::string key;
  Form form = Form::text;
  /// Of all of it, and the same in every release; 0 for a tensor.
  std::uint64_t digest = 0;
  Extents shape;
  /// The numbers in row-major order: here, or in a file for a tensor.
  std::vector<double> numbers;
  std::function<void(std::size_t first, std::span<double> into)> read;
  /// What counts as close for its data type.
  double atol = 0;
  double rtol = 0;
  /// Hashes of its tokens or words, and of the likeliest tokens at each position. They are never stored.
  std::vector<std::uint32_t> tokens;
  std::vector<std::vector<std::uint32_t>> likeliest;
  bool holds_token_ids = false;
  /// It is null, empty text, or a list or tensor with nothing in it.
  bool is_blank = false;

  [[nodiscard]] bool has_numbers() const { return form != Form::text && form != Form::left_out; }
  [[nodiscard]] std::size_t size() const { return size_of(shape); }
  /// From any thread.
  void fill(std::size_t first, std::span<double> into) const;

  /// Fails if the product overflows.
  static std::size_t size_of(const Extents& shape);
};

/// Its digest; for a tensor, that is worked out from all its numbers.
std::uint64_t digest_of(const Output& output);

/// "[2, 17]", for an element's position in row-major order.
std::string describe_index(std::size_t position, const Extents& shape);

}  // namespace inferbudget
