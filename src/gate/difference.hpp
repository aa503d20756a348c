#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/metric.hpp"
#include "model/output.hpp"

namespace inferbudget {

struct Closeness {
  Role role;
  double atol = 0;
  double rtol = 0;
};

/// How two outputs of one shape differ.
struct Difference {
  /// The numbers that are not close, and the first of them. For any role but `match`, those that are not equal.
  std::size_t apart = 0;
  std::size_t first = SIZE_MAX;
  /// The largest absolute difference among those, which is NaN if any is; where it is, and the two numbers.
  double largest = 0;
  std::size_t at = 0;
  double own = 0;
  double reference = 0;
  /// Each row's cosine, or each token's divergence, for those roles.
  std::vector<double> samples;
};

Difference difference_of(const Output& own, const Output& reference, Closeness close, std::size_t threads);

}  // namespace inferbudget
