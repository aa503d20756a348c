#include "formats/substance.hpp"

#include <algorithm>

#include "formats/value.hpp"
#include "model/metric.hpp"

namespace inferbudget {
namespace {

Substance weigh(const Value& value, Decimal decimal) {
  const Json* const json = std::get_if<Json>(&value);
  if (json == nullptr) {
    // Which decimal mark it has does not matter here.
    const bool is_number =
        std::holds_alternative<Numbers>(value) || number_in(value, std::min(decimal, Decimal::comma));
    return is_number ? Substance::numbers : is_set(value) ? Substance::attempt : Substance::none;
  }
  Substance most = Substance::none;
  const auto is_enough = [&](Json inner) {
    return (most = std::max(most, weigh(value_of(inner), decimal))) == Substance::numbers;
  };
  if (json->is_array()) {
    for (const Json element : simdjson::dom::array(*json)) {
      if (is_enough(element)) break;
    }
  } else {
    for (const auto member : simdjson::dom::object(*json)) {
      if (is_enough(member.value)) break;
    }
  }
  return most;
}

double attempts_of(const Record& record, const Plan& plan) {
  Health health;
  plan.health.examine(record, health);
  return health.attempts;
}

/// Where records could have been. A list of errors or warnings is empty in a sound run too.
bool has_empty_list(const Record& document) {
  for (std::size_t i = 0; i < document.keys().size(); ++i) {
    const Value value = document[i];
    const Json* const json = std::get_if<Json>(&value);
    const std::string key = "_" + lower(document.keys()[i]);
    const auto names = [&](std::string_view trouble) { return contains(key, trouble); };
    if (json != nullptr && json->is_array() && !is_set(value) &&
        std::ranges::none_of(Strings{"error", "warn", "fail", "skip", "_nan"}, names))
      return true;
  }
  return false;
}

/// Whether it has a value for a metric that a budget names or that the format knows.
bool has_metric(const Record& document, const Plan& plan, const Mapping& mapping) {
  const auto has_value = [&](const std::vector<BoundRule>& rules) {
    return std::ranges::any_of(rules, [&](const BoundRule& rule) {
      Samples samples;
      Accumulator found;
      return rule.applies(document) && rule.extract(document, 0, samples, found);
    });
  };
  const Binder binder(document.keys(), false);
  return std::ranges::any_of(plan.queries, has_value, &Plan::QueryPlan::rules) ||
         std::ranges::any_of(mapping.metrics, [&](const auto& metric) {
           return has_value(BoundRule::bind_all(mapping, whole(metric.first), binder));
         });
}

}  // namespace

Substance substance_needed(const Query& query) {
  if (!query.needs_evidence || !is_tally(query.metric)) return Substance::none;
  return counts_failures(query.metric) ? Substance::attempt : Substance::numbers;
}

Substance substance_of(const Record& record, const Plan& plan) {
  if (attempts_of(record, plan) == 0) return Substance::none;
  if (plan.health.has_nonfinite_mark()) return Substance::numbers;
  Substance most = record.line || plan.health.has_failure_field() ? Substance::attempt : Substance::none;
  if (record.is_json()) return std::max(most, weigh(record.whole(), record.decimal));
  for (std::size_t i = 0; i < record.keys().size(); ++i) most = std::max(most, weigh(record[i], record.decimal));
  return most;
}

Substance substance_of_document(const Record& document, bool has_records, const Plan& plan, const Mapping& mapping) {
  const bool may_be_envelope = has_records || (has_empty_list(document) && !plan.health.has_nonfinite_mark());
  if (may_be_envelope && attempts_of(document, plan) <= 1 && !has_metric(document, plan, mapping))
    return Substance::none;
  const Substance held = substance_of(document, plan);
  return held == Substance::numbers || plan.health.has_failure_field() ? held : Substance::none;
}

}  // namespace inferbudget
