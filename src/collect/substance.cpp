#include "collect/substance.hpp"

#include <algorithm>

namespace inferbudget {
namespace {

Substance weigh(const Value& value) {
  if (!value.is_container()) {
    // Which decimal mark it has does not matter here.
    const bool is_number = value.type() == Value::Type::numbers || value.number() || Value(value.text()).number();
    return is_number ? Substance::numbers : value.is_set() ? Substance::attempt : Substance::none;
  }
  Substance most = Substance::none;
  for (const Value& child : value.children()) {
    if (most = std::max(most, weigh(child)); most == Substance::numbers) break;
  }
  return most;
}

/// Where records could have been. A list of errors or warnings is empty in a sound run too.
bool is_empty_list(const Value& field) {
  if (!field.is_list() || field.is_set()) return false;
  const std::string key = "_" + lower(field.key());
  return std::ranges::none_of(Strings{"error", "warn", "fail", "skip", "_nan"},
                              [&](std::string_view trouble) { return key.contains(trouble); });
}

/// Whether it has a value for a metric that a budget names or that the format knows.
bool has_metric(const Weighed& document, const Mapping& mapping) {
  const auto has_value = [](const std::vector<BoundRule>& rules, Row row) {
    return std::ranges::any_of(rules, [&](const BoundRule& rule) {
      Accumulator found;
      return rule.applies(row) && rule.extract({row}, found);
    });
  };
  for (const Plan::GroupingPlan& grouping : document.plan.groupings) {
    for (const Plan::QueryPlan& query : grouping.queries) {
      if (has_value(query.rules, document.row)) return true;
    }
  }
  const Binder binder(document.record.fields());
  return std::ranges::any_of(mapping.metrics, [&](const auto& metric) {
    return has_value(BoundRule::bind_all(mapping, whole(metric.first), binder), document.record.fields());
  });
}

}  // namespace

Substance substance_needed(const Query& query) {
  if (!query.needs_evidence || !query.metric.is_tally()) return Substance::none;
  return query.metric.counts_failures() ? Substance::attempt : Substance::numbers;
}

Substance substance_of(const Weighed& weighed) {
  const HealthCheck& check = weighed.plan.health;
  if (weighed.health.attempts == 0) return Substance::none;
  if (check.has_nonfinite_mark()) return Substance::numbers;
  return std::max(weighed.record.line || check.has_failure_field() ? Substance::attempt : Substance::none,
                  weigh(weighed.record.whole));
}

Substance substance_of_document(const Weighed& document, bool has_records, const Mapping& mapping) {
  const HealthCheck& check = document.plan.health;
  const bool may_be_envelope =
      has_records || (std::ranges::any_of(document.record.fields(), is_empty_list) && !check.has_nonfinite_mark());
  if (may_be_envelope && document.health.attempts <= 1 && !has_metric(document, mapping)) return Substance::none;
  const Substance held = substance_of(document);
  return held == Substance::numbers || check.has_failure_field() ? held : Substance::none;
}

}  // namespace inferbudget
