#include "formats/planner.hpp"

namespace inferbudget {

std::shared_ptr<const Plan> Planner::plan_for(const std::string& key, const Record& record, const Strings& holders) {
  std::unique_lock lock(mutex_);
  if (const auto known = plans_.find(key); known != plans_.end()) return known->second;
  lock.unlock();
  auto plan =
      std::make_shared<const Plan>(mapping_, queries_, Binder(record.keys(), record.document.has_value()), holders);
  lock.lock();
  if (plans_.size() == kMostPlans) plans_.clear();
  return plans_[key] = plan;
}

const Binder::Asked& Planner::asked(bool is_nested) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, added] = asked_.try_emplace(is_nested);
  // With no keys to find, a plan asks for all that it could use.
  const Strings no_keys;
  if (added) static_cast<void>(Plan(mapping_, queries_, Binder(no_keys, is_nested, &entry->second), {}));
  return entry->second;
}

Planner& Planners::of(const Mapping& mapping, const std::vector<Query>& queries) {
  Strings selections;
  for (const Query& query : queries) selections.push_back((query.with_stages ? "+" : "-") + query.selection());
  const std::scoped_lock lock(mutex_);
  return planners_.try_emplace({&mapping, selections}, mapping, queries).first->second;
}

}  // namespace inferbudget
