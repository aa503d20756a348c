#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace inferbudget {

/// The ordinary noise in some residuals, with spikes left out.
struct Spread {
  double deviation = 0;
  std::size_t kept = 0;
};
/// Each residual is from the median of `window` values. There is at least one.
Spread spread_of(std::span<const double> residuals, std::size_t window);

/// Where a history stands now, and how it varies. docs/noise.md gives the rule.
struct Course {
  double level = 0;
  /// How many of the newest runs were looked at for the level, and how many of those are at it.
  std::size_t span = 0;
  std::size_t runs = 0;
  /// The newest two or more runs have moved away from those before.
  bool has_stepped = false;
  /// The newest run alone has.
  bool newest_left = false;
  Spread spread;
  /// Each run's distance from the median of its neighbours, spikes included.
  std::vector<double> residuals;
};

/// `history` is oldest first, and not empty. A change below `least_step` is no step, however quiet the runs are.
Course course_of(std::span<const double> history, double least_step);

}  // namespace inferbudget
