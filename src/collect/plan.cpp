#include "collect/plan.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "model/metric.hpp"

namespace inferbudget {
namespace {

using Use = BoundFilter::Use;

std::vector<Plan::Label> bind_labels(const NamedFields& fields, const Strings& required, const Binder& binder) {
  std::vector<Plan::Label> labels;
  std::size_t index = 0;
  for (const auto& [name, paths] : fields) {
    Plan::Label label{name, {}, is_one_of(name, required), index++};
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

Plan::QueryPlan plan_query(const Query& query, const Mapping& mapping, const Binder& binder) {
  AnyOf others;
  for (const Scope& other : query.unless) others.push_back(with_paths(other.where, mapping, binder));
  Plan::QueryPlan plan{.where = {{with_paths(query.scope.where, mapping, binder)}, binder, Use::selection},
                       .unless = {others, binder, Use::selection}};
  if (query.metric.is_tally()) {
    plan.role = query.metric.counts_failures() ? Role::errors : Role::nonfinite;
  } else if (query.metric.compares_outputs() && !mapping.metrics.contains(query.metric.name())) {
    plan.outputs.emplace(mapping, query, binder);
  } else {
    if (query.metric.role() == Role::accuracy && query.with_stages) plan.outputs.emplace(mapping, query, binder);
    plan.rules = BoundRule::bind_all(mapping, query, binder);
    plan.counts_tokens = query.with_stages;
    plan.needs_success = std::ranges::any_of(plan.rules, &BoundRule::measures_speed);
  }
  return plan;
}

}  // namespace

Plan::Plan(const Mapping& mapping, const std::vector<Grouping>& all, const Binder& binder)
    : skip(mapping.skip, binder, Use::evidence),
      warmup(mapping.warmup, binder, Use::selection),
      health(mapping, binder),
      context(bind_labels(mapping.context, {}, binder)) {
  for (const Grouping& grouping : all) {
    NamedFields fields = mapping.labels;
    for (const std::string& name : grouping.by) fields[name] = paths_of(name, mapping);
    GroupingPlan& plan = groupings.emplace_back(bind_labels(fields, grouping.by, binder));
    plan.key = hash_bytes(0, groupings.size());
    for (const Label& label : plan.labels) plan.key = hash_onto(plan.key, label.name);
    for (const Query* query : grouping.queries) plan.queries.push_back(plan_query(*query, mapping, binder));
  }
  for (const auto& [name, value] : probed(all)) {
    const Filter filter = with_paths({{name, {value}}}, mapping, binder);
    probes.push_back({binder.label(filter[0].field), {{filter}, binder, Use::selection}});
  }
  if (!binder.repeated().empty()) throw Error("'{}' is there twice; which is meant?", binder.repeated());
}

void Plan::Probe::look(Row row, Sighting& sighting) const {
  constexpr std::size_t kMostOthers = 64;
  if (!field) return;
  const auto note = [&](std::string_view other) {
    if (sighting.others.size() < kMostOthers && !sighting.others.contains(other)) sighting.others.emplace(other);
  };
  if (const Value& value = field->first(row); !value.is_absent()) {
    if (!std::exchange(sighting.has_field, true)) sighting.others.clear();
    sighting.has_value = has_value.holds(row);
    note(value.written());
  } else if (!sighting.has_field && !field->steps.empty()) {
    const Accessor parent{field->field, {field->steps.begin(), field->steps.end() - 1}};
    for (const Value& member : parent.first(row).members()) note(member.key());
  }
}

std::set<std::pair<std::string, std::string>> probed(const std::vector<Grouping>& groupings) {
  std::set<std::pair<std::string, std::string>> all;
  for (const Query* query : groupings | std::views::transform(&Grouping::queries) | std::views::join) {
    for (const Condition& condition : query->scope.where) {
      for (const std::string& value : condition.patterns) {
        if (condition.negated || condition.patterns.size() > 1 || lower(value) == "null")
          all.emplace(condition.field, value);
      }
    }
  }
  return all;
}

}  // namespace inferbudget
