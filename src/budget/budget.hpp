#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/metric.hpp"
#include "model/query.hpp"
#include "readers/reading.hpp"

namespace inferbudget {

/// In the canonical unit of its kind, which is `number` if it was written without one.
struct Quantity {
  double value = 0;
  Kind kind = Kind::number;
};

/// How much worse than the baseline a value may be. With both parts, a regression has to exceed both.
struct Tolerance {
  std::optional<double> share;
  std::optional<Quantity> amount;

  /// In the unit of the baseline.
  [[nodiscard]] double around(double baseline) const;
  /// "5% and 3 ms".
  [[nodiscard]] std::string describe() const;
};

struct Budget {
  std::string name;
  Query query;
  std::optional<Stat> stat;
  std::optional<Quantity> max;
  std::optional<Quantity> min;
  std::optional<Tolerance> max_regression;
  std::optional<Better> better;
  std::size_t min_samples = 0;
  std::size_t series = 0;
  bool warns_only = false;
  int line = 0;
  /// For a budget that nobody wrote: why it holds. Its checks are shown only when they break.
  std::string implied_because;
  /// Budgets that answer for whole files in its place.
  std::vector<Scope> replaced_by;

  [[nodiscard]] Stat stat_or_default() const { return stat.value_or(query.metric.default_stat()); }
  /// With no `stat`, the mean stands in for a median that a summary lacks, and for that of true and false, which would
  /// hide anything short of half.
  [[nodiscard]] Stat stat_for(const Series& found) const;
  /// Its name, or else "ttft p95".
  [[nodiscard]] std::string title(Stat used) const;
};

struct BudgetFile {
  std::string path;
  /// Those that were written, then those that always hold.
  std::vector<Budget> budgets;
  std::vector<Mapping> formats;
  TraceOptions trace;
  /// `formats:` and `trace:` as text, to tell whether they changed.
  std::string definitions;

  /// What has to be read to judge these budgets.
  [[nodiscard]] Reading reading() const;
};

/// Fails with the file, the line, a caret and the nearest valid word.
BudgetFile parse_budget_file(const std::string& path, std::string text);

/// The keys that a budget may have.
const Strings& budget_keys();

/// Adds the budgets that hold unless one of `budgets` covers the same records: no failed request, no NaN.
void add_implied_budgets(std::vector<Budget>& budgets);

}  // namespace inferbudget
