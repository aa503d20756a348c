#include "collect/health.hpp"

#include <algorithm>
#include <cmath>

namespace inferbudget {
namespace {

using Use = BoundFilter::Use;

bool holds_nonfinite(const Value& value) {
  const auto holds = [](const Value& child) {
    return child.is_container() ? holds_nonfinite(child) : child.is_nonfinite();
  };
  return value.is_container() ? std::ranges::any_of(value.children(), holds) : value.is_nonfinite();
}

/// Names each field that holds one, once however many of its elements do.
void name_nonfinite(const Value& value, const std::string& path, const Strings& settings, Strings& found) {
  if (!value.is_container() && (found.size() > 1000 || !is_one_of(path, found))) found.push_back(path);
  for (const Value& child : value.children()) {
    if (!holds_nonfinite(child) || (value.is_object() && is_one_of(child.key(), settings))) continue;
    const std::string step = value.is_object() ? "." + shorten(child.key(), 80) : child.is_object() ? "[*]" : "";
    name_nonfinite(child, path + step, settings, found);
  }
}

/// A number of failures, or a list with an entry that is set for each.
std::optional<double> count_in(const Value& value) {
  if (value.is_list()) return static_cast<double>(std::ranges::count_if(value.elements(), &Value::is_set));
  const auto number = value.number();
  // Text or NaN where a count of failures belongs is no sign of health.
  return number && std::isfinite(*number) ? number : value.is_set() ? std::optional(1.0) : std::nullopt;
}

}  // namespace

HealthCheck::HealthCheck(const Mapping& mapping, const Binder& binder)
    : mapping_(mapping),
      failed_(mapping.failed, binder, Use::evidence),
      invalid_(mapping.invalid, binder, Use::evidence),
      nonfinite_(mapping.nonfinite, binder, Use::evidence),
      failures_(binder.fields(mapping.failures)),
      successes_(binder.fields(mapping.successes)),
      attempts_(binder.fields(mapping.attempts)),
      title_(binder.fields(mapping.title)) {
  for (const std::string& path : mapping.failure_rate) {
    if (const auto accessor = binder.measure(path, Kind::ratio)) failure_rate_.push_back(*accessor);
  }
  // A label such as `rate: inf` is a setting too.
  Strings paths = mapping.settings;
  for (const auto& label : mapping.labels) paths.append_range(label.second);
  for (const Accessor& setting : binder.fields(paths)) {
    if (setting.steps.empty()) settings_.emplace_back(binder.key_of(setting));
  }
}

bool HealthCheck::has_failure_field() const {
  return failed_.has_field() || invalid_.has_field() || nonfinite_.has_field() || !failures_.empty() ||
         !successes_.empty() || !attempts_.empty() || !failure_rate_.empty();
}

void HealthCheck::examine(const Record& record, Row row, const Keys& holders, Health& health) const {
  health.failed = failed_.holds(row);
  health.reports_failures = !mapping_.failed.empty() || !mapping_.invalid.empty();
  health.failures = health.failed || invalid_.holds(row) ? 1 : 0;
  health.attempts = 1;
  if (!failures_.empty() || !attempts_.empty() || !failure_rate_.empty()) count_failures(row, health);

  health.nonfinite.clear();
  for (const Value& field : record.may_hold_nonfinite ? record.fields() : Row()) {
    if (holds_nonfinite(field) && !is_one_of(field.key(), settings_) && !holders.contains(field.key()))
      name_nonfinite(field, shorten(field.key(), 80), mapping_.settings, health.nonfinite);
  }
  // A tensor or an event counts once, however many of its statistics are NaN.
  if (nonfinite_.holds(row) || (!title_.empty() && !health.nonfinite.empty())) health.nonfinite.resize(1);
}

void HealthCheck::count_failures(Row row, Health& health) const {
  auto failures = count_in(first_of(failures_, row));
  const auto successes = count_in(first_of(successes_, row));
  const auto attempts = count_in(first_of(attempts_, row));
  if (!failures && attempts && successes) failures = std::max(0.0, *attempts - *successes);
  health.attempts = successes && failures ? *successes + *failures : attempts.value_or(successes.value_or(1));
  if (!failures && !failure_rate_.empty()) {
    const Value& rate = failure_rate_[0].first(row);
    const double scale = rate.text().ends_with('%') ? 0.01 : failure_rate_[0].unit.value_or(Unit{}).scale;
    if (const auto share = count_in(rate)) failures = *share * scale * health.attempts;
  }
  health.reports_failures = health.reports_failures || failures;
  health.failures = std::max(health.failures, failures.value_or(0));
  health.attempts = std::max(health.attempts, health.failures);
}

void HealthCheck::tally_bad(const Health& health, Role role, const PlacedRow& row, bool is_document,
                            Accumulator::Rare& into) const {
  const bool of_failures = role == Role::errors;
  if (!into.first_bad) {
    std::string text = is_document ? ", or the document around it" : "";
    if (!title_.empty()) text += " (" + shorten(first_of(title_, row.fields).label(), 120) + ")";
    if (of_failures && invalid_.holds(row.fields)) text += ": the tool does not call the result valid";
    if (!of_failures && !health.nonfinite[0].empty()) text += ": " + health.nonfinite[0];
    into.first_bad = row.finding(text);
  }
  (is_document ? into.document_total : into.total) +=
      of_failures ? health.failures : static_cast<double>(health.nonfinite.size());
  if (is_document || of_failures) return;
  ++into.bad_records;
  for (const std::string& field : health.nonfinite) {
    if (!field.empty()) ++into.bad_fields[field];
  }
}

}  // namespace inferbudget
