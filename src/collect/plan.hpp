#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "collect/group.hpp"
#include "collect/health.hpp"
#include "collect/rule.hpp"

namespace inferbudget {

/// A format and the queries of a file, resolved against one shape of record. Records of that shape need no look-ups.
struct Plan {
  struct Label {
    std::string name;
    std::vector<Accessor> accessors;
    /// A budget's `by` names it, so it has a value even where the field is absent.
    bool is_required = false;
    /// Among the format's context fields.
    std::size_t index = 0;
  };

  struct QueryPlan {
    /// `errors` for either count of failures, `nonfinite`, or else `measurement`.
    Role role = Role::measurement;
    BoundFilter where;
    BoundFilter unless;
    std::vector<BoundRule> rules;
    /// Failed requests have no meaningful times or rates, but their memory and their success flag count.
    bool needs_success = false;
  };

  struct GroupingPlan {
    /// Those of its `by`, with the format's own.
    std::vector<Label> labels;
    std::vector<QueryPlan> queries;
    /// Stands for the grouping and the labels' names.
    Hash key = 0;
  };

  Plan(const Mapping& mapping, const std::vector<Grouping>& all, const Binder& binder);

  BoundFilter skip;
  BoundFilter warmup;
  HealthCheck health;
  std::vector<Label> context;
  std::vector<GroupingPlan> groupings;
};

}  // namespace inferbudget
