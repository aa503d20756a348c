#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace inferbudget {

/// Consecutive runs at one level.
struct Segment {
  /// Indexes into the history, outliers left out.
  std::vector<std::size_t> runs;
  double mean = 0;
};

/// A history as steps, outliers and noise.
struct Levels {
  /// Oldest first; never empty.
  std::vector<Segment> segments;
  /// Each run's distance from its segment's mean; 0 for an outlier.
  std::vector<double> residuals;
  double squared_error = 0;
  double freedom = 0;

  [[nodiscard]] double deviation() const;
};

/// Finds the change points of a history (oldest first, not empty). They are for display; the gate goes by course.hpp.
Levels find_levels(std::span<const double> history);

}  // namespace inferbudget
