#pragma once

#include <map>
#include <string>
#include <vector>

#include "budget/budget.hpp"
#include "gate/verdict.hpp"

namespace inferbudget {

/// The chance of failing unchanged code that a gate aims at, however many checks it has.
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
  /// By the paths that budgets give as their `reference`.
  std::map<std::string, Run> references;
};

struct Policy {
  /// Inconclusive checks fail, and those without a baseline are errors.
  bool strict = false;
  /// A reviewer has accepted the regressions, and the series that are gone.
  bool accepts_regressions = false;
  /// How many runs the candidate may still get in all, if it can be run again.
  std::size_t most_runs = 0;
};

/// Whether a run failed no more requests than the budgets allow. If it did, its timings are no baseline.
bool keeps_error_budget(const BudgetFile& budgets, const Run& run);

Verdict judge(const BudgetFile& budgets, const Evidence& evidence, const Policy& policy);

}  // namespace inferbudget
