#include "mapping/accessor.hpp"

#include <algorithm>
#include <unordered_map>

namespace inferbudget {
namespace {

/// The same few paths are bound for every shape of record in every file.
const FieldName& cached_field_name(std::string_view name) {
  thread_local std::unordered_map<std::string, FieldName> known;
  if (known.size() > 10'000) known.clear();
  const auto [entry, added] = known.try_emplace(std::string(name));
  if (added) entry->second = parse_field_name(name);
  return entry->second;
}

/// `rest` is what follows the top-level key: ".b[*].c".
Accessor with_steps(Accessor accessor, std::string_view rest) {
  while (!rest.empty()) {
    const std::size_t end = std::min(rest.find_first_of(".[", 1), rest.size());
    const std::string_view part = rest.substr(1, end - 1);
    if (rest[0] == '[') {
      const double index = parse_number(part.substr(0, part.find(']'))).value_or(-1);
      accessor.steps.push_back(
          {"", index >= 0 && index < 1e9 ? std::optional(static_cast<std::size_t>(index)) : std::nullopt});
    } else {
      accessor.steps.push_back({std::string(part), {}});
      accessor.name = part;
      accessor.is_exact = true;
      // `latency_ms.p99` is in ms, like its parent; `latency_ms.count` is not.
      const auto unit = cached_field_name(part).unit;
      if (unit || part == "count" || part == "n") accessor.unit = unit;
    }
    rest.remove_prefix(end);
  }
  return accessor;
}

}  // namespace

bool Binder::Asked::includes(std::string_view key) const {
  if (everything) return true;
  const FieldName& name = cached_field_name(key);
  return stems.contains(name.stem) || (name.unit && kinds.contains(name.unit->kind));
}

Binder::Binder(Row row, std::optional<std::size_t> document, Asked* asked)
    : row_(row), document_(document), was_bound_(row.size()), asked_(asked) {
  for (const Value& field : row) {
    const FieldName& name = cached_field_name(field.key());
    by_stem_.emplace(name.stem, units_.size());
    units_.push_back(name.unit);
  }
}

std::optional<Accessor> Binder::bind_key(std::string_view key, bool in_document, bool any_unit,
                                         std::optional<Kind> kind) const {
  const FieldName& wanted = cached_field_name(key);
  if (asked_ != nullptr) asked_->stems.insert(wanted.stem);
  const auto kind_at = [&](std::size_t i) { return units_[i].value_or(Unit{}).kind; };
  std::optional<Accessor> found;
  for (auto [entry, end] = by_stem_.equal_range(wanted.stem); entry != end; ++entry) {
    const std::size_t i = entry->second;
    const std::string_view own = row_[i].key();
    const bool is_exact = own == key;
    const bool unit_fits = wanted.unit ? wanted.unit->kind == kind_at(i)
                                       : !units_[i] || (any_unit && kind.value_or(kind_at(i)) == kind_at(i));
    if (in_document != (i >= document_.value_or(row_.size())) || (!is_exact && (wanted.stem.empty() || !unit_fits)))
      continue;
    if (found && own == found->name) repeated_ = own;
    if (found &&
        (own == found->name || (!is_exact && !found->is_exact && !kind && kind_at(i) != kind_at(found->field)))) {
      found->rival = own;
    } else if (!found || (units_[i] && !found->unit && kind) || (is_exact && (units_[i] || !kind))) {
      found = Accessor{i, {}, std::string(own), units_[i], is_exact, ""};
    }
  }
  if (found) was_bound_[found->field] = true;
  return found;
}

std::optional<Accessor> Binder::bind(std::string_view path, bool any_unit, std::optional<Kind> kind) const {
  const bool in_document = path.starts_with("$.") && document_;
  if (path.starts_with("$.") || path.starts_with("@.")) path.remove_prefix(2);
  // A key may itself hold dots or brackets, so the longest one that fits is taken.
  for (std::size_t end = path.size(); end != std::string_view::npos && end > 0;
       end = path.find_last_of(".[", end - 1)) {
    if (path.substr(0, end).contains("[*]")) continue;
    if (auto accessor = bind_key(path.substr(0, end), in_document, any_unit && end == path.size(), kind))
      return with_steps(*accessor, path.substr(end));
  }
  return std::nullopt;
}

std::optional<Accessor> Binder::label(std::string_view path) const {
  return field(path).or_else(
      [&] { return document_ && !path.starts_with("@.") ? field("$." + std::string(path)) : std::nullopt; });
}

std::vector<Accessor> Binder::fields(const Strings& paths) const {
  std::vector<Accessor> found;
  for (const std::string& path : paths) {
    if (auto accessor = field(path)) found.push_back(std::move(*accessor));
  }
  return found;
}

std::vector<Accessor> Binder::fields_in(Kind kind) const {
  if (asked_ != nullptr) asked_->kinds.insert(kind);
  std::vector<Accessor> found;
  for (std::size_t i = 0; i < document_.value_or(row_.size()); ++i) {
    if (units_[i].value_or(Unit{}).kind == kind && units_[i])
      found.push_back({i, {}, std::string(row_[i].key()), units_[i]});
  }
  return found;
}

Row Binder::all() const {
  if (asked_ != nullptr) asked_->everything = true;
  return row_.first(document_.value_or(row_.size()));
}

}  // namespace inferbudget
