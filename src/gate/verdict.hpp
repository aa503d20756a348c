#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/metric.hpp"
#include "model/series.hpp"

namespace inferbudget {

/// In the order in which reports list them.
enum class Outcome { error, fail, warn, inconclusive, accepted, skipped, pass };

std::string_view name_of(Outcome outcome);
std::optional<Outcome> outcome_named(std::string_view name);

/// Something that adds to a check's value, in its unit or for a trace in ms, here and in the baseline.
struct Contribution {
  std::string name;
  double value = 0;
  std::optional<double> baseline;
};

/// One budget held against one series; or, without a metric, a reason why nothing could be judged.
struct Check {
  std::string name;
  Metric metric;
  Stat stat;
  Labels labels;
  /// Those of the labels that tell it from its neighbours, as text.
  std::string subject;
  Kind kind = Kind::number;
  std::optional<double> value;
  std::size_t samples = 0;
  /// The budget's line, or 0.
  std::size_t line = 0;

  std::optional<double> max;
  std::optional<double> min;
  /// "+5%", or empty.
  std::string max_regression;
  std::optional<double> baseline;
  std::optional<double> change;
  /// The changes that the noise leaves possible.
  std::optional<double> change_low;
  std::optional<double> change_high;
  /// The smallest change that would have failed.
  std::optional<double> detectable;
  std::size_t runs = 0;
  std::size_t baseline_runs = 0;
  /// Runs a side that would decide an inconclusive check.
  std::size_t runs_needed = 0;
  /// The baseline runs' values, oldest first.
  std::vector<double> history;

  Outcome outcome = Outcome::pass;
  /// False if `max_regression` had nothing to compare with, or only noise that could hide a doubling.
  bool is_complete = true;
  std::string reason;
  Strings warnings;
  Strings causes;

  // For explanations and pictures. The JSON report does not carry these.
  std::optional<Better> better;
  /// The settings, such as the model, that differ from the baseline's.
  Strings changed_settings;
  /// More runs are unlikely to change the outcome.
  bool is_settled = true;
  /// The typical run of each side, within the evidence that was judged; or null.
  const Series* series = nullptr;
  const Series* baseline_series = nullptr;
  std::vector<std::pair<std::string, std::vector<Contribution>>> breakdowns;

  [[nodiscard]] bool has_metric() const { return !metric.name().empty(); }
  /// "ttft p95 (batch=8)".
  [[nodiscard]] std::string title() const;
  /// The absolute limit that a value breaks. The limit itself passes, whatever unit it was written in.
  [[nodiscard]] std::optional<double> limit_broken_by(std::optional<double> figure) const;
};

struct Verdict {
  /// pass, fail or error.
  Outcome outcome = Outcome::pass;
  std::vector<Check> checks;
  std::string budget_path;
  /// Tells one gate from another in the same repository.
  std::string key;
  /// What the run was compared with, or how to get something.
  std::string baseline;
  /// Budgets that this change loosens or removes.
  Strings loosened;
  /// What was dropped or ignored.
  Strings notes;

  [[nodiscard]] std::size_t count(Outcome wanted) const;
  /// Checks that passed on too little evidence.
  [[nodiscard]] std::size_t count_incomplete() const;
  /// Whether every check was judged in full, and either passed or failed.
  [[nodiscard]] bool is_complete() const;
  /// What a headline shows: `pass` only if that is complete, and else `warn`.
  [[nodiscard]] Outcome signal() const { return outcome == Outcome::pass && !is_complete() ? Outcome::warn : outcome; }
  [[nodiscard]] int exit_status() const;
  /// Adds a reason why the gate cannot be trusted, which makes the outcome an error.
  void add_problem(std::string name, std::string reason);
};

}  // namespace inferbudget
