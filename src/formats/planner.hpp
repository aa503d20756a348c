#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/plan.hpp"

namespace inferbudget {

/// Makes the plans for one format and list of queries, each once. Any thread may ask.
class Planner {
 public:
  Planner(const Mapping& mapping, std::vector<Query> queries) : mapping_(mapping), queries_(std::move(queries)) {}

  static constexpr std::size_t kMostPlans = 1000;

  /// `holders` names a document's fields that hold the records. `key` stands for those and the record's shape.
  std::shared_ptr<const Plan> plan_for(const std::string& key, const Record& record, const Strings& holders);
  /// The keys that a plan could use. `is_nested`: the records stand inside a document.
  const Binder::Asked& asked(bool is_nested);

 private:
  const Mapping& mapping_;
  std::vector<Query> queries_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Plan>> plans_;
  std::map<bool, Binder::Asked> asked_;
};

/// Those of one run, whose files are mostly alike.
class Planners {
 public:
  Planner& of(const Mapping& mapping, const std::vector<Query>& queries);

 private:
  std::mutex mutex_;
  std::map<std::pair<const Mapping*, Strings>, Planner> planners_;
};

}  // namespace inferbudget
