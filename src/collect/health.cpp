#include "collect/health.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/privacy.hpp"

namespace inferbudget {
namespace {

using Use = BoundFilter::Use;

bool holds_nonfinite(const Value& value) {
  const auto holds = [](const Value& child) {
    return child.is_container() ? holds_nonfinite(child) : child.is_nonfinite();
  };
  return value.is_container() ? std::ranges::any_of(value.children(), holds) : value.is_nonfinite();
}

/// A key may be a prompt. A table's header is none, nor is a name with a unit.
const std::string& shown_key(const Value& field) {
  thread_local HashCache<std::string> known;
  if (known.size() > 10'000) known.clear();
  const bool is_header = field.type() == Value::Type::cell;
  const auto [entry, is_new] = known.try_emplace(hash_onto(is_header ? 1 : 0, field.key()));
  if (is_new)
    entry->second =
        is_header || parse_field_name(field.key()).unit ? shorten(field.key(), 80) : shown_word(field.key());
  return entry->second;
}

/// Names each field that holds one, once however many of its elements do.
void name_nonfinite(const Value& value, const std::string& path, const Strings& settings, Strings& found) {
  if (!value.is_container() && (found.size() > 1000 || !is_one_of(path, found))) found.push_back(path);
  for (const Value& child : value.children()) {
    if (!holds_nonfinite(child) || (value.is_object() && is_one_of(child.key(), settings))) continue;
    const std::string step = value.is_object() ? "." + shown_key(child) : child.is_object() ? "[*]" : "";
    name_nonfinite(child, path + step, settings, found);
  }
}

}  // namespace

HealthCheck::HealthCheck(const Mapping& mapping, const Binder& binder)
    : requests(mapping, binder),
      mapping_(mapping),
      nonfinite_(mapping.nonfinite, binder, Use::evidence),
      title_(binder.fields(mapping.title)) {
  // A label such as `rate: inf` is a setting too.
  Strings paths = mapping.settings;
  for (const auto& label : mapping.labels) paths.append_range(label.second);
  for (const Accessor& setting : binder.fields(paths)) {
    if (setting.steps.empty()) settings_.emplace_back(binder.key_of(setting));
  }
}

void HealthCheck::examine(const Record& record, Row row, const Keys& holders, Health& health) const {
  requests.examine(row, health);
  health.nonfinite.clear();
  for (const Value& field : record.may_hold_nonfinite ? record.fields() : Row()) {
    if (holds_nonfinite(field) && !is_one_of(field.key(), settings_) && !holders.contains(field.key()))
      name_nonfinite(field, std::string(shown_key(field)), mapping_.settings, health.nonfinite);
  }
  // A tensor or an event counts once, however many of its statistics are NaN.
  if (nonfinite_.holds(row) || (!title_.empty() && !health.nonfinite.empty())) health.nonfinite.resize(1);
}

void HealthCheck::tally_bad(const Health& health, Role role, const PlacedRow& row, bool is_document,
                            Accumulator::Rare& into) const {
  const bool of_failures = role == Role::errors;
  if (!into.first_bad) {
    std::string text = is_document ? ", or the document around it" : "";
    if (!title_.empty()) text += " (" + shorten(shown_label("", first_of(title_, row.fields).label()), 120) + ")";
    if (of_failures && requests.is_invalid(row.fields)) text += ": the tool does not call the result valid";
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
