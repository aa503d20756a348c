#include "model/query.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace inferbudget {
namespace {

std::string sorted_list(Strings items, std::string_view separator) {
  std::ranges::sort(items);
  return join(items, separator);
}

/// Each part with its length, so that no two lists give the same text.
std::string tuple_of(const Strings& parts) {
  std::string text;
  for (const std::string& part : parts) text += fmt::format("{}:{}", part.size(), part);
  return text;
}

std::string set_of(Strings parts) {
  std::ranges::sort(parts);
  return tuple_of(parts);
}

std::string identity_of(const Filter& filter) {
  Strings parts;
  for (const Condition& condition : filter)
    parts.push_back(tuple_of({condition.field, condition.negated ? "not" : "is", set_of(condition.patterns)}));
  return set_of(parts);
}

}  // namespace

std::string describe(const Filter& filter) {
  Strings parts;
  for (const Condition& condition : filter) {
    parts.push_back(condition.field + (condition.negated ? "!=" : "=") + sorted_list(condition.patterns, "|"));
  }
  return sorted_list(parts, ", ");
}

bool path_matches(std::string_view glob, std::string_view path) {
  if (glob.starts_with("./")) glob.remove_prefix(2);
  while (!glob_matches(glob, path)) {
    const std::size_t slash = path.find('/');
    if (slash == std::string_view::npos) return false;
    path.remove_prefix(slash + 1);
  }
  return true;
}

bool Scope::admits(std::string_view path, std::string_view format) const {
  return from.empty() ||
         std::ranges::any_of(from, [&](const std::string& name) { return name == format || path_matches(name, path); });
}

std::string Pairing::describe() const {
  std::string text = field.empty() ? "" : " of " + field;
  if (!pair_by.empty()) text += " paired by " + join(pair_by, ",");
  if (atol) text += fmt::format(" atol {}", *atol);
  if (rtol) text += fmt::format(" rtol {}", *rtol);
  if (top_k > 0) text += fmt::format(" top_k {}", top_k);
  return reference.empty() ? text : text + " against " + reference;
}

Selection Query::selection() const {
  std::string text = metric.name();
  if (!span.empty()) text += " span " + span;
  if (!by.empty()) text += " by " + sorted_list(by, ",");
  if (!scope.where.empty()) text += " where " + describe(scope.where);
  const std::string in_unit = unit ? fmt::format(" in {} {}", unit->scale, canonical_unit(unit->kind)) : "";
  text += in_unit + pairing.describe();
  Strings others;
  for (const Scope& other : unless) {
    text += " unless " + join(other.from) + " " + describe(other.where);
    others.push_back(tuple_of({set_of(other.from), identity_of(other.where)}));
  }
  return {text, fingerprint(tuple_of({metric.name(), span, set_of(by), identity_of(scope.where),
                                      in_unit + pairing.describe(), set_of(others)}))};
}

}  // namespace inferbudget
