#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "budget/budget.hpp"

namespace inferbudget {

/// One check's value in every run. docs/noise.md explains what is done with them.
struct Observations {
  /// What the check reports: the median or the worst of `candidates`.
  double value = 0;
  std::vector<double> candidates;
  /// Oldest first; not empty.
  std::vector<double> baselines;
  /// Which baseline run each of `baselines` is from.
  std::vector<std::size_t> baseline_runs;
  /// The statistic within each block of a run, for when each side has only one.
  std::vector<double> candidate_blocks;
  std::vector<double> baseline_blocks;
  /// Each candidate ran right beside the baseline of the same index.
  bool paired = false;
  Better better = Better::lower;
  Tolerance tolerance;
};

/// Turns values into costs, for which higher is worse and noise is about the same at every level.
struct Scale {
  /// Logarithmic if every value is positive, so that a distance is a ratio.
  Scale(std::span<const double> values, double reference, Better better);

  [[nodiscard]] double cost(double value) const;
  [[nodiscard]] double value(double cost) const;
  [[nodiscard]] std::vector<double> costs(std::span<const double> values) const;

  double origin;
  double sign;
  bool is_logarithmic;
};

/// The baseline's level, and how well the candidate's distance from it is known.
struct Comparison {
  enum class Basis { nothing, drift, runs };

  Scale scale;
  Basis basis = Basis::nothing;
  double baseline = 0;
  /// As costs: how much worse the candidate is, its standard error, and the deviation of one run.
  double distance = 0;
  double error = 0;
  double deviation = 0;
  double freedom = 0;
  /// By run, to see which checks move together.
  std::vector<double> residuals;
  /// The baseline is the newest run alone, which left the level of those before it.
  bool follows_newest = false;
  /// The level before small losses added up past the tolerance, and the runs since.
  std::optional<double> before_creep;
  std::size_t creep_runs = 0;

  /// How large a distance the noise reaches with this probability.
  [[nodiscard]] double margin(double probability) const;
  /// The runs a side that would show a distance of this size four times in five.
  [[nodiscard]] std::size_t runs_to_decide(double probability) const;
};

Comparison compare(const Observations& seen);

/// Whether `value` is worse than `baseline` by more than the tolerance.
bool exceeds(const Tolerance& tolerance, Better better, double value, double baseline);

/// How many independent tests these comparisons amount to. Checks that move together count as fewer.
double effective_tests(const std::vector<const Comparison*>& comparisons);

/// The share of the gate's false alarms that the look after `runs` runs may use, when there are at most `most`.
double sequential_share(std::size_t runs, std::size_t most);

}  // namespace inferbudget
