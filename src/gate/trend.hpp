#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "budget/budget.hpp"

namespace inferbudget {

/// One check's value over recorded runs.
struct Trend {
  struct Point {
    std::string commit;
    double value = 0;
  };
  /// Points at one level, `first` to `last`, and the band that holds 95% of such runs.
  struct Level {
    std::size_t first = 0;
    std::size_t last = 0;
    double value = 0;
    double low = 0;
    double high = 0;
  };

  std::string title;
  Kind kind = Kind::number;
  std::optional<double> max;
  std::optional<double> min;
  std::optional<Better> better;
  /// Oldest first; neither is empty.
  std::vector<Point> points;
  std::vector<Level> levels;
};

/// A trend for each budget and series of the newest run. `runs` are oldest first, and named by their commits.
std::vector<Trend> trends_of(const BudgetFile& budgets, const std::vector<Run>& runs);

}  // namespace inferbudget
