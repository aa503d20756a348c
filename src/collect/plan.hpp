#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "collect/group.hpp"
#include "collect/health.hpp"
#include "collect/outputs.hpp"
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
    /// It is held against a baseline, which has to have done like work.
    bool counts_tokens = false;
    /// For metrics that compare outputs, and for `accuracy`.
    std::optional<BoundOutputs> outputs;
  };

  struct GroupingPlan {
    /// Those of its `by`, with the format's own.
    std::vector<Label> labels;
    std::vector<QueryPlan> queries;
    /// Stands for the grouping and the labels' names.
    Hash key = 0;
  };

  /// Looks for a value that a filter names, so that a slip of the pen does not pass unseen.
  struct Probe {
    void look(Row row, Sighting& sighting) const;

    std::optional<Accessor> field;
    BoundFilter has_value;
  };

  Plan(const Mapping& mapping, const std::vector<Grouping>& all, const Binder& binder);

  BoundFilter skip;
  BoundFilter warmup;
  HealthCheck health;
  std::vector<Label> context;
  std::vector<GroupingPlan> groupings;
  /// In the order of `probed`.
  std::vector<Probe> probes;
};

/// The fields and values of the queries' filters. A lone value that nothing has leaves no data, and needs no probe.
std::set<std::pair<std::string, std::string>> probed(const std::vector<Grouping>& groupings);

}  // namespace inferbudget
