#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/unit.hpp"
#include "parse/value.hpp"

namespace inferbudget {

/// The fields that a Binder was given, or those of a later record with the same keys.
using Row = std::span<const Value>;

/// A path such as `timing.first_token`, `rows[*].ms` or `$.model`, resolved against the keys of one shape of record.
struct Accessor {
  struct Step {
    /// Empty for an array's element.
    std::string key;
    /// Which element; all of them if not set.
    std::optional<std::size_t> index;
  };

  /// The field of the row that the steps start from.
  std::size_t field = 0;
  std::vector<Step> steps;
  /// The last key, as the record spells it, and the unit that it names.
  std::string name;
  std::optional<Unit> unit;
  /// The path spells the key exactly.
  bool is_exact = true;
  /// Another key that fits as well, which makes the path ambiguous.
  std::string rival;

  /// Calls `visit` with each value at the path. An array at its end is opened, if `open_arrays`.
  template <typename Visit>
  void each(Row row, Visit&& visit, bool open_arrays = true) const {
    steps.empty() && !row[field].is_list() ? visit(row[field]) : descend(row[field], steps, visit, open_arrays);
  }

  /// The first value at the path, or an absent one.
  [[nodiscard]] const Value& first(Row row) const {
    const Value* found = &kAbsent;
    each(row, [&](const Value& value) { found = found->is_absent() ? &value : found; }, false);
    return *found;
  }

 private:
  template <typename Visit>
  [[gnu::noinline]] static void descend(const Value& value, std::span<const Step> path, Visit& visit,
                                        bool open_arrays) {
    if (path.empty() && !(value.is_list() && open_arrays)) return visit(value);
    const auto rest = path.subspan(path.empty() ? 0 : 1);
    if (path.empty() || (path[0].key.empty() && !path[0].index)) {
      for (const Value& element : value.elements())
        rest.empty() && !element.is_list() ? visit(element) : descend(element, rest, visit, open_arrays);
    } else if (const auto index = path[0].index) {
      if (*index < value.elements().size()) descend(value.elements()[*index], rest, visit, open_arrays);
    } else if (const Value& member = value[path[0].key]; !member.is_absent()) {
      descend(member, rest, visit, open_arrays);
    }
  }
};

/// The first value that is there and not null; else a null if there is one.
inline const Value& first_of(const std::vector<Accessor>& accessors, Row row) {
  const Value* found = &kAbsent;
  for (const Accessor& accessor : accessors) {
    const Value& value = accessor.first(row);
    if (!value.is_null_or_absent()) return value;
    if (!value.is_absent()) found = &value;
  }
  return *found;
}

/// Resolves paths against the keys of a row. Letter case, punctuation and the spelling of a unit do not matter.
class Binder {
 public:
  /// The keys that were looked for.
  struct Asked {
    std::set<std::string> stems;
    std::set<Kind> kinds;
    bool everything = false;

    [[nodiscard]] bool includes(std::string_view key) const;
  };

  /// The row's fields from `document` on are those of the document around the record. `asked`, if given, is filled in.
  explicit Binder(Row row, std::optional<std::size_t> document = {}, Asked* asked = nullptr);

  /// A field that says something about the record.
  [[nodiscard]] std::optional<Accessor> field(std::string_view path) const { return bind(path, false, {}); }
  /// The same, but looked for in the enclosing document if the record lacks it, unless it starts with `@.`.
  [[nodiscard]] std::optional<Accessor> label(std::string_view path) const;
  /// A measured field, which may add a unit to the name: `ttft` finds `TTFT (ms)`.
  [[nodiscard]] std::optional<Accessor> measure(std::string_view path, std::optional<Kind> kind) const {
    return bind(path, true, kind);
  }

  /// The fields among `paths` that exist.
  [[nodiscard]] std::vector<Accessor> fields(const Strings& paths) const;
  /// The record's fields whose names have a unit of this kind.
  [[nodiscard]] std::vector<Accessor> fields_in(Kind kind) const;
  /// The record's fields, for a caller that looks through them all.
  [[nodiscard]] Row all() const;
  [[nodiscard]] std::string_view key_of(const Accessor& accessor) const { return row_[accessor.field].key(); }
  /// Whether any path has led to this field.
  [[nodiscard]] bool was_bound(std::size_t field) const { return was_bound_[field]; }
  /// A key that a path has led to, and that the row has twice; or nothing.
  [[nodiscard]] const std::string& repeated() const { return repeated_; }

 private:
  [[nodiscard]] std::optional<Accessor> bind(std::string_view path, bool any_unit, std::optional<Kind> kind) const;
  [[nodiscard]] std::optional<Accessor> bind_key(std::string_view key, bool in_document, bool any_unit,
                                                 std::optional<Kind> kind) const;

  Row row_;
  std::optional<std::size_t> document_;
  std::vector<std::optional<Unit>> units_;
  std::multimap<std::string, std::size_t> by_stem_;
  mutable std::vector<bool> was_bound_;
  mutable std::string repeated_;
  Asked* asked_;
};

}  // namespace inferbudget
