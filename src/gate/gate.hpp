#pragma once

#include <vector>

#include "budget/budget.hpp"
#include "gate/verdict.hpp"

namespace inferbudget {

/// The chance that a whole gate fails unchanged code, however many checks it has.
constexpr double kFalseAlarms = 0.01;

struct Evidence {
  /// Independent repetitions; not empty.
  std::vector<Run> candidates;
  /// Oldest first.
  std::vector<Run> baselines;
  /// The user named the baselines, so they have to be of use.
  bool baselines_are_named = false;
  /// Each candidate ran right beside the baseline of the same index.
  bool paired = false;
};

struct Policy {
  /// Inconclusive checks fail, and those without a baseline are errors.
  bool strict = false;
  /// A reviewer has accepted the regressions, and the series that are gone.
  bool accepts_regressions = false;
  double false_alarms = kFalseAlarms;
};

Verdict judge(const BudgetFile& budgets, const Evidence& evidence, const Policy& policy);

}  // namespace inferbudget
