#include "budget/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace inferbudget {
namespace {

Budget implied(const Metric& metric, std::string reason, const std::vector<Budget>& written) {
  Budget budget{.query = whole(metric), .implied_because = std::move(reason)};
  for (const Budget& other : written) {
    const bool covers =
        other.query.metric == metric || (metric.counts_failures() && other.query.metric.counts_failures());
    if (covers)
      (other.query.scope.where.empty() ? budget.replaced_by : budget.query.unless).push_back(other.query.scope);
  }
  return budget;
}

}  // namespace

double Tolerance::around(double baseline) const {
  return std::max(share.value_or(0) * std::abs(baseline), amount ? amount->value : 0);
}

std::string Tolerance::describe() const {
  Strings parts;
  if (share) parts.push_back(format_quantity(*share, Kind::ratio));
  if (amount) parts.push_back(format_difference(amount->value, amount->kind).substr(1));
  return join(parts, " and ");
}

Stat Budget::stat_for(const Series& found) const {
  Stat usual = stat_or_default();
  if (stat || usual != Stat::median) return usual;
  return found.is_boolean() || (!found.value(usual) && found.value(Stat::mean)) ? Stat::mean : usual;
}

std::string Budget::title(Stat used) const {
  if (!name.empty()) return name;
  const std::string& subject = query.span.empty() ? query.pairing.field : query.span;
  const std::string what =
      subject.empty() ? query.metric.name() : fmt::format("{} of {}", query.metric.name(), subject);
  const std::string where = query.scope.where.empty() ? "" : " where " + describe(query.scope.where);
  const bool goes_without_saying = used == query.metric.default_stat() && used != Stat::median;
  return (goes_without_saying ? what : what + " " + used.name()) + where;
}

Reading BudgetFile::reading() const {
  Reading reading{.formats = formats, .trace = trace};
  for (const Budget& budget : budgets) {
    Query& query = reading.queries.emplace_back(budget.query);
    query.stats = {budget.stat_or_default()};
    if (!budget.stat && !query.metric.kind() && !query.unit) query.stats.insert(Stat::mean);  // It may be a boolean.
    query.with_stages = query.with_blocks = budget.max_regression.has_value();
    query.needs_evidence = budget.implied_because.empty();
  }
  // They say whether the run may serve as a baseline.
  reading.queries.push_back(whole("errors"));
  reading.queries.push_back(whole("nonfinite"));
  return reading;
}

void add_implied_budgets(std::vector<Budget>& budgets) {
  Budget errors =
      implied("errors", "failures make timings meaningless; a budget on errors or error_rate can allow some", budgets);
  errors.max = Quantity{};
  Budget nonfinite = implied("nonfinite", "no budget covers NaN here; add one on nonfinite to fail on it", budgets);
  nonfinite.max = Quantity{};
  nonfinite.warns_only = true;
  Budget completed =
      implied("completed", "SGLang does not report failures, so these requests may have failed", budgets);
  completed.query.scope.from = {"sglang"};
  completed.max_regression = Tolerance{0.0, {}};
  completed.better = Better::higher;
  completed.warns_only = true;
  budgets.insert(budgets.end(), {errors, nonfinite, completed});
}

}  // namespace inferbudget
