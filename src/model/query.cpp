#include "model/query.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace inferbudget {
namespace {

std::string sorted_list(Strings items, std::string_view separator) {
  std::ranges::sort(items);
  return join(items, separator);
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

std::string Query::selection() const {
  std::string text = metric;
  if (!span.empty()) text += " span " + span;
  if (!by.empty()) text += " by " + sorted_list(by, ",");
  if (!scope.where.empty()) text += " where " + describe(scope.where);
  if (unit) text += fmt::format(" in {} {}", unit->scale, canonical_unit(unit->kind));
  for (const Scope& other : unless) text += " unless " + join(other.from) + " " + describe(other.where);
  return text;
}

Query whole(std::string_view metric) {
  Query query;
  query.metric = metric;
  return query;
}

}  // namespace inferbudget
