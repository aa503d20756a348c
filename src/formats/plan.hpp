#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/rule.hpp"
#include "formats/tally.hpp"

namespace inferbudget {

/// For each query, a number that it shares with those that have the same `by`.
std::vector<std::size_t> groupings_of(const std::vector<Query>& queries);
/// Whether the query counts failures or NaN over all records.
bool is_whole_tally(const Query& query);

/// A format and the queries of a file, resolved against one shape of record. Records of that shape need no look-ups.
struct Plan {
  struct Label {
    std::string name;
    std::vector<Accessor> accessors;
    /// A budget's `by` names it, so it has a value even where the field is absent.
    bool is_required = false;
    /// Stands for the name in keys, and is the same in every plan.
    char mark = 0;
  };
  struct QueryPlan {
    enum class Role { samples, failures, nonfinite };
    Role role = Role::samples;
    /// Into `groupings`.
    std::size_t grouping = 0;
    bool is_filtered = false;
    BoundFilter where;
    BoundFilter unless;
    std::vector<BoundRule> rules;
    /// Failed requests have no meaningful times or rates, but their memory and their success flag count.
    bool needs_success = false;
  };

  /// `unscanned` names a document's fields that hold the records.
  Plan(const Mapping& mapping, const std::vector<Query>& all_queries, const Record& record, const Strings& unscanned);

  BoundFilter skip;
  BoundFilter warmup;
  HealthCheck health;
  /// The labels of each distinct `by`, with the format's own.
  std::vector<std::vector<Label>> groupings;
  std::vector<Label> context;
  std::vector<QueryPlan> queries;
  /// For a record with nothing wrong: the groupings that count it, and the queries that have more to do with it.
  std::vector<std::size_t> counting_groupings;
  std::vector<std::size_t> routine_queries;

 private:
  Plan(const Mapping& mapping, const std::vector<Query>& all_queries, const Binder& binder, const Strings& unscanned);
};

}  // namespace inferbudget
