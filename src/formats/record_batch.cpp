#include "formats/record_batch.hpp"

#include <algorithm>

#include "model/metric.hpp"

namespace inferbudget {
namespace {

using Role = Plan::QueryPlan::Role;

/// Whether a query has anything to learn from a record, before its filters are asked.
bool concerns(const Plan::QueryPlan& query, const Health& health, bool is_warmup, bool is_document) {
  if (query.role == Role::samples) return !is_warmup && (!query.rules.empty() || health.failed);
  if (query.role == Role::failures) return health.reports_failures && (!is_document || health.failures != 0);
  return !is_document || !health.nonfinite.empty();
}

}  // namespace

RecordBatch::RecordBatch(Collector& collector, bool is_nested)
    : collector_(collector), is_nested_(is_nested), logs_(collector.queries().size()), findings_(collector) {
  for (const Query& query : collector.queries()) needed_ = std::max(needed_, substance_needed(query));
}

bool RecordBatch::wants(std::string_view key, std::size_t depth) const {
  return collector_.surveys() || collector_.mapping().separate ||
         collector_.planner().asked(is_nested_).includes(key, depth);
}

const std::shared_ptr<const Plan>& RecordBatch::plan_for(const Record& record, const Strings& holders) {
  std::string key = (record.document ? "n" : "t") + join(holders);
  for (const std::string& name : record.keys()) key.append(1, '\0').append(name);
  if (plans_.size() == Planner::kMostPlans) plans_.clear();
  std::shared_ptr<const Plan>& plan = plans_[key];
  if (plan) return plan;
  census_.add_fields(record.keys());
  return plan = collector_.planner().plan_for(key, record, holders);
}

void RecordBatch::change_shape(const Record& record) {
  shape_ = record.shape();
  layout_ = nullptr;
  if (record.has_slots() && !collector_.mapping().separate) {
    std::unique_ptr<Layout>& layout = layouts_[hash_bytes(0, shape_)];
    if (!layout) layout = std::make_unique<Layout>(plan_for(record, {}), record, asks_filters_);
    layout_ = layout.get();
  }
  plan_ = layout_ != nullptr ? &layout_->plan() : plan_for(record, {}).get();
}

void RecordBatch::tally(std::size_t query, GroupNumber group, const Record& record, bool is_document) {
  const bool of_failures = plan_->queries[query].role == Role::failures;
  Accumulator& found = findings_.about(group, query);
  if (!of_failures || health_.failures != 0)
    plan_->health.tally(health_, of_failures, record, census_.records, is_document, found);
  if (!is_document) found.attempts += of_failures ? health_.attempts : 1;
}

bool RecordBatch::route_tally(Route::Tap tap, GroupNumber group, const Record& record, bool is_document) {
  const bool of_failures = plan_->queries[tap.query].role == Role::failures;
  const bool is_routine =
      of_failures ? health_.failures == 0 && health_.attempts == 1 : !health_.is_marked && !is_document;
  is_routine ? route_.taps.push_back(tap) : tally(tap.query, group, record, is_document);
  return is_routine;
}

void RecordBatch::route_samples(Route::Tap tap, GroupNumber group, const Record& record) {
  const Plan::QueryPlan& query = plan_->queries[tap.query];
  const auto rule = std::ranges::find_if(query.rules, [&](const BoundRule& one) { return one.applies(record); });
  if (health_.failed && (query.needs_success || query.rules.empty())) {
    Accumulator& found = findings_.about(group, tap.query);
    found.has_field = found.has_field || rule != query.rules.end();
    ++found.failed;
  } else if (rule != query.rules.end()) {
    tap.shortcut = layout_ != nullptr ? layout_->shortcut(*rule, record) : nullptr;
    route_.taps.push_back(tap);
  }
}

bool RecordBatch::find_route(const Record& record, bool is_document) {
  route_.taps.clear();
  route_.watched_context = 0;
  route_.is_skipped = !is_document && plan_->skip.holds(record);
  route_.is_warmup =
      !route_.is_skipped && (plan_->warmup.holds(record) || equal_ignoring_case(record.list.substr(0, 6), "warmup"));
  if (route_.is_skipped) return true;
  plan_->health.examine(record, health_);
  census_.failed += health_.failed && !route_.is_warmup ? 1 : 0;

  bool is_sound = !health_.failed;
  own_group_ = Route::kOwnGroup;
  groups_.assign(plan_->groupings.size(), std::nullopt);
  for (std::uint32_t i = 0; i < plan_->queries.size(); ++i) {
    const Plan::QueryPlan& query = plan_->queries[i];
    if (!concerns(query, health_, route_.is_warmup, is_document) || !query.selects(record)) continue;
    const bool is_tally = query.role != Role::samples;
    // A document's tallies join those of its records.
    auto& met = groups_[query.grouping];
    if (!met || is_document)
      met = findings_.meet(*plan_, query.grouping, record, is_document && !is_tally, census_.records);
    route_.watched_context |= ~findings_.mixed_context(*met);
    if (own_group_ == Route::kOwnGroup && !plan_->groupings[query.grouping].empty()) own_group_ = *met;
    const Route::Tap tap{i, is_tally, *met == own_group_ ? Route::kOwnGroup : *met};
    if (!is_tally) route_samples(tap, *met, record);
    if (is_tally) is_sound = route_tally(tap, *met, record, is_document) && is_sound;
  }
  return is_sound;
}

void RecordBatch::extract(std::size_t query, GroupNumber group, const Record& record) {
  SampleLog& log = logs_[query];
  Accumulator& found = findings_.about(group, query);
  const std::size_t before = log.samples.size();
  const bool has_some = std::ranges::any_of(plan_->queries[query].rules, [&](const BoundRule& rule) {
    return rule.applies(record) && rule.extract(record, census_.records, log.samples, found);
  });
  log.add(group, nullptr, log.samples.size() - before, census_.records);
  if (has_some) return;
  found.has_field = true;
  found.missing += collector_.mapping().separate ? 0 : 1;
}

[[gnu::always_inline]] inline void RecordBatch::follow(const Route& route, const Record& record) {
  for (const Route::Tap& tap : route.taps) {
    SampleLog& log = logs_[tap.query];
    const GroupNumber group = tap.group == Route::kOwnGroup ? own_group_ : tap.group;
    if (!health_.nonfinite.empty() && plan_->queries[tap.query].role == Role::nonfinite) [[unlikely]] {
      tally(tap.query, group, record, false);
      continue;
    }
    const std::size_t count = tap.is_tally              ? 1
                              : tap.shortcut != nullptr ? tap.shortcut->take(record, log.samples, log.stages)
                                                        : 0;
    count > 0 ? log.add(group, tap.shortcut, count, census_.records) : extract(tap.query, group, record);
  }
}

bool RecordBatch::has_too_many_routes() const {
  return routes_.size() > 1000 + 4 * layouts_.size() + 16 * findings_.groups_met();
}

void RecordBatch::add(const Record& record) {
  if (record.shape() != shape_) change_shape(record);
  ++census_.records;
  plan_->health.scan(record, health_);
  const Hash key = layout_ != nullptr ? layout_->route_key(record) : 0;
  const Route* const known = layout_ != nullptr ? routes_.find(key, *layout_, record, own_group_) : nullptr;
  if (known == nullptr && find_route(record, false) && layout_ != nullptr && !has_too_many_routes())
    routes_.keep(key, route_, own_group_, *layout_, record);

  const Route& route = known != nullptr ? *known : route_;
  if (census_.substance < needed_ && !route.is_skipped) [[unlikely]]
    census_.substance = std::max(census_.substance, substance_of(record, *plan_));
  if (route.is_skipped || route.is_warmup) {
    ++(route.is_skipped ? census_.skipped : census_.warmup);
  } else if (collector_.surveys()) {
    census_.survey.add(record, {});
  }
  follow(route, record);
}

void RecordBatch::weigh_document(const Record& document, bool has_records) {
  if (census_.substance >= needed_) return;
  census_.substance =
      std::max(census_.substance, substance_of_document(document, has_records, *plan_, collector_.mapping()));
}

void RecordBatch::add_lone(const Record& document) {
  const Substance before = census_.substance;
  add(document);
  census_.substance = before;
  weigh_document(document, false);
}

void RecordBatch::add_document(const Record& document, const Strings& holders) {
  shape_ = 0;
  layout_ = nullptr;
  plan_ = plan_for(document, holders).get();
  plan_->health.scan(document, health_);
  find_route(document, true);
  weigh_document(document, true);
  if (collector_.surveys() && !route_.is_warmup) census_.survey.add(document, holders);
  follow(route_, document);
}

void RecordBatch::commit(std::size_t first_line) {
  const std::size_t records_before = collector_.census.records;
  const auto ids = findings_.commit(records_before, first_line);
  for (std::size_t i = 0; i < logs_.size(); ++i)
    logs_[i].commit(collector_.column(i), ids, is_tally(collector_.queries()[i].metric), records_before);
  collector_.census.absorb(census_);
  if (!has_too_many_routes()) return;
  // Some field is different in nearly every record. If a filter looks at it, the filter's answer has to stand for it.
  asks_filters_ = true;
  routes_ = {};
  layouts_.clear();
  shape_ = 0;
}

}  // namespace inferbudget
