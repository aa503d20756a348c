#pragma once

#include <string>

#include "model/series.hpp"

namespace inferbudget {

/// A commented budget file that this run passes, in two parts. Both are empty if there is nothing to budget.
struct Starter {
  /// Budgets on whole metrics, which can be tried on the run as it was read.
  std::string metrics;
  /// Budgets on fields and spans, to follow them.
  std::string others;
  /// Otherwise `metrics` is only the top of the file.
  bool has_metrics = false;
};

/// `run` was read with `everything` and `survey`.
Starter starter_budget(const Run& run);

}  // namespace inferbudget
