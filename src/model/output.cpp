#include "model/output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace inferbudget {

void Output::fill(std::size_t first, std::span<double> into) const {
  if (read) return read(first, into);
  std::ranges::copy(std::span(numbers).subspan(first, into.size()), into.begin());
}

std::size_t Output::size_of(const Extents& shape) {
  constexpr std::size_t kMostElements = std::size_t{1} << 56U;
  std::size_t size = 1;
  for (const std::size_t extent : shape) {
    if (__builtin_mul_overflow(size, extent, &size) || size > kMostElements)
      throw Error("the shape {} is impossible", shape);
  }
  return size;
}

std::uint64_t digest_of(const Output& output) {
  if (!output.read) return output.digest;
  Hash digest = 1;
  for (const std::size_t extent : output.shape) digest = hash_bytes(digest, extent);
  std::vector<double> part;
  for (std::size_t at = 0; at < output.size(); at += part.size()) {
    part.resize(std::min(output.size() - at, 8192UZ));
    output.fill(at, part);
    digest = hash_onto(digest, {reinterpret_cast<const char*>(part.data()), part.size() * sizeof(double)});
  }
  return digest;
}

std::string describe_index(std::size_t position, const Extents& shape) {
  Extents index = shape;
  for (std::size_t& extent : index | std::views::reverse) {
    const std::size_t along = position % extent;
    position /= std::exchange(extent, along);
  }
  return fmt::format("{}", index);
}

}  // namespace inferbudget
