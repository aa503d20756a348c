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
  /// The error that comes from the choice of questions, which no rerun lessens.
  double sampling_error = 0;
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

/// How sure a check has to be.
struct Standard {
  /// The chance that it fails unchanged code.
  double false_alarms = 0;
  /// The runs that the candidate has or can still get.
  std::size_t most_runs = 0;
};

/// The baseline's level, and how well the candidate's distance from it is known. All distances are costs.
struct Comparison {
  enum class Basis { nothing, drift, history, pairs };

  Scale scale;
  /// Even while there is one pair, which tells nothing of the noise.
  bool is_paired = false;
  Basis basis = Basis::nothing;
  double baseline = 0;
  double tolerance = 0;
  /// How much worse the candidate is: as a whole, and in each of its runs.
  double distance = 0;
  std::vector<double> distances;
  /// The standard error of `distance`, and the deviation of one run.
  double error = 0;
  double deviation = 0;
  double freedom = 0;
  double sampling_error = 0;
  /// How far the baseline's runs lay from their neighbours, the worst first.
  std::vector<double> spikes;
  /// By run, to see which checks move together.
  std::vector<double> residuals;
  /// The baseline is the newest run alone, which left this level.
  std::optional<double> level_left;
  /// The level before small losses added up past the tolerance, and the runs since.
  std::optional<double> before_creep;
  std::size_t creep_runs = 0;

  /// The distance that noise can explain.
  [[nodiscard]] double margin(const Standard& standard) const;
  /// Whether enough runs agree, where more than one can be had. A spike or a slow mode cannot make them.
  [[nodiscard]] bool is_confirmed(const Standard& standard) const;
  /// Whether another run could show a regression.
  [[nodiscard]] bool is_open() const;
  /// The runs a side that would show a distance of this size four times in five.
  [[nodiscard]] std::size_t runs_to_decide(double probability) const;

 private:
  [[nodiscard]] double margin_of_runs(const Standard& standard) const;
};

Comparison compare(const Observations& seen);

/// Whether `value` is worse than `baseline` by more than the tolerance.
bool exceeds(const Tolerance& tolerance, Better better, double value, double baseline);

/// How many independent tests these comparisons amount to. Checks that move together count as fewer.
double effective_tests(const std::vector<const Comparison*>& comparisons);

}  // namespace inferbudget
