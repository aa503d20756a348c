#include "collect/record_batch.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/privacy.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostPlans = 1000;
constexpr std::size_t kMostGroups = 50'000;

/// Whether a query has anything to learn from a record, before its filters are asked.
bool concerns(const Plan::QueryPlan& query, const Health& health, bool is_warmup, bool is_document) {
  if (query.role == Role::nonfinite) return !is_document || !health.nonfinite.empty();
  if (query.role == Role::errors) return health.reports_failures && (!is_document || health.failures != 0);
  return !is_warmup && (!query.rules.empty() || health.failed || (query.outputs && query.outputs->has_field()));
}

/// Thousands of groups do not stay in the cache, and each is a chain of pointers. This fetches a link of each of the
/// next few.
void prefetch_ahead(std::span<Group* const> groups) {
  constexpr std::size_t kStride = 4;
  const auto fetch = [](const Accumulator& found) {
    __builtin_prefetch(&found);
    __builtin_prefetch(&found.last_sound_record);
  };
  if (groups.size() <= 4 * kStride || groups[kStride]->whole == nullptr || groups[2 * kStride]->whole == nullptr)
    return;
  __builtin_prefetch(groups[4 * kStride]);
  __builtin_prefetch(groups[3 * kStride]->whole);
  fetch(groups[3 * kStride]->found[0]);
  __builtin_prefetch(groups[2 * kStride]->found[0].samples.begin());
  fetch(groups[2 * kStride]->whole->found[0]);
  __builtin_prefetch(groups[kStride]->whole->found[0].samples.end());
}

inline Hash hash_value(Hash before, const Value& value) {
  before += static_cast<Hash>(value.type());
  return value.is_written() ? hash_onto(before, value.written()) : hash_onto(before, value.label());
}

Labels extras_of(const Record& record) {
  Labels extras;
  for (const Value& field : record.fields()) {
    const bool is_measurement = field.type() == Value::Type::cell && field.number();
    if (field.is_text() && !is_measurement && is_stable_name(field.key(), field.text()))
      extras[shown_word(field.key())] = shown_word(field.label());
  }
  return extras;
}

}  // namespace

RecordBatch::RecordBatch(Collector& collector) : collector_(collector) {
  census_.sightings.resize(probed(collector.groupings).size());
  by_writing_.max_load_factor(0.8F);
  for (const Query& query : collector.queries) needed_ = std::max(needed_, substance_needed(query));
}

void RecordBatch::enter(const Value& document) {
  document_row_.clear();
  document_key_.reset();
  if (!document.is_absent()) document_key_ = document_shape_.pick({document}, document_row_);
}

void RecordBatch::find_plan(const Record& record) {
  Hash key = record_shape_.pick(record, row_);
  const std::size_t own_fields = row_.size();
  if (document_key_) {
    row_.append(document_row_);
    key = hash_bytes(key, *document_key_);
  }
  if (plan_ != nullptr && key == plan_key_) return;
  if (plans_.size() == kMostPlans) plans_.clear();
  plan_ = nullptr;
  std::unique_ptr<Plan>& plan = plans_[key];
  if (!plan) {
    const Binder binder(row_, document_key_ ? std::optional(own_fields) : std::nullopt);
    plan = std::make_unique<Plan>(collector_.mapping, collector_.groupings, binder);
  }
  plan_ = plan.get();
  plan_key_ = key;
}

void RecordBatch::take(const Record& record, Standing standing, const Keys& holders) {
  const bool is_document = standing == Standing::document;
  find_plan(record);
  census_.records += is_document ? 0 : 1;
  for (const auto& [probe, sighting] : std::views::zip(plan_->probes, census_.sightings)) {
    if (!sighting.has_value) probe.look(row_, sighting);
  }
  if (!is_document && plan_->skip.holds(row_)) {
    ++census_.skipped;
    return;
  }
  const bool is_warmup = plan_->warmup.holds(row_) || is_warmup_list(record.list);
  plan_->health.examine(record, row_, holders, health_);
  census_.is_timed |= health_.is_timed;
  census_.is_answered |= health_.is_answered;
  census_.warmup += is_warmup && !is_document ? 1 : 0;
  census_.failed += health_.failed && !is_warmup ? 1 : 0;
  if (census_.substance < needed_) {
    const Weighed weighed{record, row_, *plan_, health_};
    census_.substance =
        std::max(census_.substance, standing == Standing::record
                                        ? substance_of(weighed)
                                        : substance_of_document(weighed, is_document, collector_.mapping));
  }
  if (collector_.surveys && !is_warmup) census_.survey.add(record, holders);
  feed(record, is_warmup, is_document);
}

void RecordBatch::feed(const Record& record, bool is_warmup, bool is_document) {
  for (std::size_t grouping = 0; grouping < plan_->groupings.size(); ++grouping) {
    Group* group = nullptr;
    std::size_t index = 0;
    for (const Plan::QueryPlan& query : plan_->groupings[grouping].queries) {
      ++index;
      if (!concerns(query, health_, is_warmup, is_document) || !query.where.holds(row_) || query.unless.holds(row_))
        continue;
      const bool is_tally = query.role != Role::measurement;
      // A document's tallies join those of its records.
      if (group == nullptr || is_document) group = &group_for(grouping, record, is_document && !is_tally);
      Accumulator& into = group->found[index - 1];
      into.is_used = true;
      is_tally ? plan_->health.tally(health_, query.role, {row_, census_.records, record.line}, is_document, into)
               : measure(query, record, into);
    }
  }
}

inline void RecordBatch::measure(const Plan::QueryPlan& query, const Record& record, Accumulator& into) const {
  if (query.outputs && query.rules.empty()) [[unlikely]]
    return query.outputs->extract({row_, census_.records, record.line}, into);
  const bool is_void = health_.failed && (query.needs_success || query.rules.empty());
  bool has_field = false;
  for (const BoundRule& rule : query.rules) {
    if (!rule.applies(row_)) continue;
    has_field = true;
    if (is_void ||
        !rule.extract({row_, census_.records, record.line, &plan_->health.requests, health_.failures > 0}, into))
      continue;
    if (query.outputs && !into.samples.empty()) [[unlikely]]
      query.outputs->keep_last_sample({row_, census_.records, record.line}, into);
    if (query.counts_tokens) {
      const Tokens tokens = plan_->health.requests.tokens(row_);
      into.tokens[0].add(tokens.prompt);
      into.tokens[1].add(tokens.output);
    }
    return;
  }
  if (!has_field && !is_void) return;
  Accumulator::Rare& rare = into.change();
  rare.has_field = rare.has_field || has_field;
  if (is_void || !collector_.mapping.separate) ++(is_void ? rare.failed : rare.missing);
}

Group& RecordBatch::group_for(std::size_t grouping, const Record& record, bool is_document) {
  const Plan::GroupingPlan& plan = plan_->groupings[grouping];
  Hash written = plan.key + (is_document ? 1 : 0) + (collector_.mapping.separate ? 2 * census_.records : 0);
  if (!record.list.empty()) written = hash_onto(written, record.list);
  for (const Plan::Label& label : plan.labels) written = hash_value(written, first_of(label.accessors, row_));
  auto known = by_writing_.find(written);
  if (known == by_writing_.end()) [[unlikely]] {
    Group& group = find_group(grouping, record, is_document);
    known = by_writing_.try_emplace(written, &group, group.found.data()).first;
  }
  __builtin_prefetch(known->second.second);
  Group& group = *known->second.first;
  if (!std::exchange(group.has_news, true)) with_news_.push_back(&group);
  if (!plan_->context.empty()) note_context(group);
  return group;
}

Group& RecordBatch::find_group(std::size_t grouping, const Record& record, bool is_document) {
  const Mapping& mapping = collector_.mapping;
  Labels labels;
  if (!record.list.empty()) labels.emplace("list", record.list);
  for (const Plan::Label& label : plan_->groupings[grouping].labels) {
    const Value& value = first_of(label.accessors, row_);
    if (label.is_required || !value.is_absent()) labels.emplace(label.name, value.label());
  }
  const Hash key = hash_bytes(hash_of(labels),
                              std::array{grouping, std::size_t{is_document}, mapping.separate ? census_.records : 0});
  Group*& known = by_key_[key];
  if (known != nullptr) return *known;
  known = &groups_.emplace_back(Group{.found = std::vector<Accumulator>(collector_.groupings[grouping].queries.size()),
                                      .context = Strings(mapping.context.size()),
                                      .key = key,
                                      .grouping = grouping,
                                      .is_document = is_document,
                                      .labels = std::move(labels),
                                      .extras = mapping.separate ? extras_of(record) : Labels()});
  return *known;
}

void RecordBatch::note_context(Group& group) const {
  Hash written = 0;
  for (const Plan::Label& label : plan_->context) {
    if (!group.is_mixed(label.index)) written = hash_value(written + label.index, first_of(label.accessors, row_));
  }
  if (std::exchange(group.last_context, written) == written) return;
  group.has_new_context = true;
  for (const Plan::Label& label : plan_->context) {
    const Value& value = first_of(label.accessors, row_);
    if (!value.is_absent()) group.note(label.index, value.label());
  }
}

void RecordBatch::commit(std::size_t first_line) {
  for (std::span groups = with_news_; !groups.empty(); groups = groups.subspan(1)) {
    prefetch_ahead(groups);
    collector_.absorb(*groups[0], first_line);
  }
  with_news_.clear();
  collector_.census.absorb(census_);
  if (collector_.mapping.separate || groups_.size() > kMostGroups) forget();
}

void RecordBatch::forget() {
  groups_.clear();
  by_key_.clear();
  by_writing_.clear();
}

}  // namespace inferbudget
