#include "formats/plan.hpp"

#include <algorithm>

#include "model/metric.hpp"

namespace inferbudget {
namespace {

using Use = BoundFilter::Use;

std::vector<Plan::Label> bind_labels(const NamedFields& fields, const Strings& required, const Binder& binder) {
  std::vector<Plan::Label> labels;
  char mark = 0;
  for (const auto& [name, paths] : fields) {
    Plan::Label label{name, {}, is_one_of(name, required), mark++};
    for (const std::string& path : paths) {
      if (const auto accessor = binder.label(path)) label.accessors.push_back(*accessor);
    }
    if (!label.accessors.empty() || label.is_required) labels.push_back(std::move(label));
  }
  return labels;
}

/// A budget may call a field by the name that the format gives it.
Strings paths_of(const std::string& name, const Mapping& mapping) {
  if (mapping.labels.contains(name)) return mapping.labels.at(name);
  return mapping.context.contains(name) ? mapping.context.at(name) : Strings{name};
}

Filter with_paths(Filter filter, const Mapping& mapping, const Binder& binder) {
  for (Condition& condition : filter) {
    const Strings paths = paths_of(condition.field, mapping);
    const auto found =
        std::ranges::find_if(paths, [&](const std::string& path) { return binder.field(path).has_value(); });
    condition.field = found != paths.end() ? *found : paths.front();
  }
  return filter;
}

Strings label_fields(const Mapping& mapping) {
  Strings fields;
  for (const auto& label : mapping.labels) fields.insert(fields.end(), label.second.begin(), label.second.end());
  return fields;
}

}  // namespace

std::vector<std::size_t> groupings_of(const std::vector<Query>& queries) {
  std::map<Strings, std::size_t> distinct;
  std::vector<std::size_t> groupings;
  for (const Query& query : queries) groupings.push_back(distinct.try_emplace(query.by, distinct.size()).first->second);
  return groupings;
}

bool is_whole_tally(const Query& query) {
  return is_tally(query.metric) && query.scope.where.empty() && query.unless.empty();
}

Plan::Plan(const Mapping& mapping, const std::vector<Query>& all_queries, const Record& record,
           const Strings& unscanned)
    : Plan(mapping, all_queries, Binder(record.keys(), record.document.has_value()), unscanned) {}

Plan::Plan(const Mapping& mapping, const std::vector<Query>& all_queries, const Binder& binder,
           const Strings& unscanned)
    : skip(mapping.skip, binder, Use::evidence),
      warmup(mapping.warmup, binder, Use::selection),
      health(mapping, binder, unscanned, label_fields(mapping)),
      context(bind_labels(mapping.context, {}, binder)) {
  for (const std::size_t grouping : groupings_of(all_queries)) {
    const Query& query = all_queries[queries.size()];
    QueryPlan& plan = queries.emplace_back();
    plan.grouping = grouping;
    if (grouping == groupings.size()) {
      NamedFields fields = mapping.labels;
      for (const std::string& name : query.by) fields[name] = paths_of(name, mapping);
      groupings.push_back(bind_labels(fields, query.by, binder));
    }
    plan.is_filtered = !query.scope.where.empty();
    if (plan.is_filtered) plan.where = {{with_paths(query.scope.where, mapping, binder)}, binder, Use::selection};
    AnyOf others;
    for (const Scope& other : query.unless) others.push_back(with_paths(other.where, mapping, binder));
    plan.unless = {others, binder, Use::selection};
    if (is_tally(query.metric)) {
      plan.role = counts_failures(query.metric) ? QueryPlan::Role::failures : QueryPlan::Role::nonfinite;
      if (!is_whole_tally(query)) routine_queries.push_back(queries.size() - 1);
      if (is_whole_tally(query) && std::ranges::count(counting_groupings, grouping) == 0)
        counting_groupings.push_back(grouping);
      continue;
    }
    plan.rules = BoundRule::bind_all(mapping, query, binder);
    if (!plan.rules.empty()) routine_queries.push_back(queries.size() - 1);
    plan.needs_success = std::ranges::any_of(plan.rules, &BoundRule::measures_speed);
  }
}

}  // namespace inferbudget
