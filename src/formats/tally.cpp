#include "formats/tally.hpp"

#include <algorithm>
#include <cmath>

#include "formats/value.hpp"

namespace inferbudget {
namespace {

using Use = BoundFilter::Use;

/// The JSON reader has turned every NaN and infinity into text.
bool holds_nonfinite(Json json) {
  using Type = simdjson::dom::element_type;
  if (json.type() == Type::STRING) return is_nonfinite(json.get_string().value_unsafe());
  if (json.type() == Type::ARRAY) {
    for (const Json element : simdjson::dom::array(json)) {
      if (holds_nonfinite(element)) return true;
    }
  } else if (json.type() == Type::OBJECT) {
    for (const auto member : simdjson::dom::object(json)) {
      if (holds_nonfinite(member.value)) return true;
    }
  }
  return false;
}

/// Names each field that holds one, once however many of its elements do.
void name_nonfinite(Json json, const std::string& path, const Strings& settings, Strings& found) {
  if (json.is_object()) {
    for (const auto [key, value] : simdjson::dom::object(json)) {
      if (is_one_of(key, settings) || !holds_nonfinite(value)) continue;
      name_nonfinite(value, path + "." + shorten(key, 80), settings, found);
    }
  } else if (json.is_array()) {
    for (const Json element : simdjson::dom::array(json)) {
      if (holds_nonfinite(element)) name_nonfinite(element, element.is_object() ? path + "[*]" : path, settings, found);
    }
  } else if (found.size() > 1000 || !is_one_of(path, found)) {
    found.push_back(path);
  }
}

/// A number of failures, or a list with an entry that is set for each.
std::optional<double> count_in(const Value& value, Decimal decimal) {
  const Json* const list = std::get_if<Json>(&value);
  if (list == nullptr || !list->is_array()) {
    const auto number = number_in(value, decimal);
    // Text or NaN where a count of failures belongs is no sign of health.
    return number && std::isfinite(*number) ? number : is_set(value) ? std::optional(1.0) : std::nullopt;
  }
  double count = 0;
  for (const Json element : simdjson::dom::array(*list)) count += is_set(value_of(element)) ? 1 : 0;
  return count;
}

}  // namespace

HealthCheck::HealthCheck(const Mapping& mapping, const Binder& binder, const Strings& unscanned,
                         const Strings& label_fields)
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
  if (binder.size() == 0) return;  // Or a binder with no keys would take the settings below for wanted fields.
  // A label such as `rate: inf` is a setting too.
  Strings exempt = mapping.settings;
  exempt.insert(exempt.end(), label_fields.begin(), label_fields.end());
  exempt.insert(exempt.end(), unscanned.begin(), unscanned.end());
  const std::vector<Accessor> settings = binder.fields(exempt);
  for (std::size_t i = 0; i < binder.size(); ++i) {
    const auto is_this = [&](const Accessor& setting) { return setting.field == i && setting.steps.empty(); };
    if (std::ranges::none_of(settings, is_this)) scanned_.push_back(i);
  }
}

void HealthCheck::list_steering(std::vector<Accessor>& fields) const {
  for (const BoundFilter* filter : {&failed_, &invalid_, &nonfinite_}) filter->list_fields(fields);
  for (const auto* counts : {&failures_, &successes_, &attempts_, &failure_rate_})
    fields.insert(fields.end(), counts->begin(), counts->end());
}

bool HealthCheck::has_failure_field() const {
  std::vector<Accessor> fields;
  list_steering(fields);
  return !fields.empty();
}

bool HealthCheck::has_nonfinite_mark() const {
  std::vector<Accessor> fields;
  nonfinite_.list_fields(fields);
  return !fields.empty();
}

void HealthCheck::name_nonfinite_fields(const Record& record, Strings& found) const {
  for (const std::size_t field : scanned_) {
    if (!record.may_hold_nonfinite(field)) continue;
    const Value value = record[field];
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      if (is_nonfinite(*text)) found.push_back(shorten(record.keys()[field], 80));
    } else if (const Json* json = std::get_if<Json>(&value); json != nullptr && holds_nonfinite(*json)) {
      name_nonfinite(*json, shorten(record.keys()[field], 80), mapping_.settings, found);
    }
  }
  // A tensor or an event counts once, however many of its statistics are NaN.
  if (!title_.empty() && !found.empty()) found.resize(1);
}

void HealthCheck::examine(const Record& record, Health& health) const {
  health.failed = failed_.holds(record);
  health.reports_failures = !mapping_.failed.empty() || !mapping_.invalid.empty();
  health.failures = health.failed || invalid_.holds(record) ? 1 : 0;
  health.attempts = 1;
  if (!failures_.empty() || !attempts_.empty() || !failure_rate_.empty()) count_failures(record, health);

  health.is_marked = nonfinite_.holds(record);
  if (health.is_marked) health.nonfinite.resize(1);
}

void HealthCheck::count_failures(const Record& record, Health& health) const {
  const auto count = [&](const std::vector<Accessor>& field) {
    return count_in(first_of(field, record), record.decimal);
  };
  auto failures = count(failures_);
  const auto successes = count(successes_);
  const auto attempts = count(attempts_);
  if (!failures && attempts && successes) failures = std::max(0.0, *attempts - *successes);
  health.attempts = successes && failures ? *successes + *failures : attempts.value_or(successes.value_or(1));
  if (!failures && !failure_rate_.empty()) {
    const Value rate = failure_rate_[0].first(record);
    const auto* const text = std::get_if<std::string_view>(&rate);
    const double scale = text != nullptr && text->ends_with('%') ? 0.01 : failure_rate_[0].unit.value_or(Unit{}).scale;
    if (const auto share = count_in(rate, record.decimal)) failures = *share * scale * health.attempts;
  }
  health.reports_failures = health.reports_failures || failures;
  health.failures = std::max(health.failures, failures.value_or(0));
  health.attempts = std::max(health.attempts, health.failures);
}

void HealthCheck::tally(const Health& health, bool of_failures, const Record& record, std::size_t number,
                        bool is_document, Accumulator& into) const {
  const double bad = of_failures ? health.failures : static_cast<double>(health.nonfinite.size());
  if (!into.first_bad) {
    std::string text;
    if (!title_.empty()) text = " (" + shorten(label_of(first_of(title_, record), record.decimal), 120) + ")";
    if (of_failures && invalid_.holds(record)) text += ": the tool does not call the result valid";
    if (!of_failures && !health.nonfinite[0].empty()) text += ": " + health.nonfinite[0];
    into.first_bad = Finding{number, record.line, is_document ? ", or the document around it" + text : text};
  }
  (is_document ? into.document_total : into.total) += bad;
  if (is_document || of_failures) return;
  ++into.bad_records;
  for (const std::string& field : health.nonfinite) {
    if (!field.empty()) ++into.bad_fields[field];
  }
}

}  // namespace inferbudget
