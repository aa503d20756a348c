#include <algorithm>
#include <array>
#include <bit>

#include "formats/collector.hpp"
#include "formats/value.hpp"

namespace inferbudget {
namespace {

using Role = Plan::QueryPlan::Role;

/// A cheap key for a value. Spellings of one label may differ here; they meet when the batch commits.
void append_key(std::string& key, const Value& value) {
  key += static_cast<char>(value.index());
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    key.append(*text).push_back('\0');
  } else if (const auto* number = std::get_if<double>(&value)) {
    key.append(std::bit_cast<std::array<char, sizeof(double)>>(*number).data(), sizeof(double));
  } else if (!std::holds_alternative<Absent>(value)) {
    key += label_of(value, Decimal::point);
  }
}

std::uint64_t bit_of(const Plan::Label& label) { return std::uint64_t{1} << (static_cast<unsigned>(label.mark) % 64); }

Value label_value(const Plan::Label& label, const Record& record) { return first_of(label.accessors, record); }

void append_label(std::string& key, const Plan::Label& label, const Record& record) {
  const bool is_simple = label.accessors.size() == 1 && label.accessors[0].field && label.accessors[0].steps.empty();
  const JsonMember* const member = is_simple ? record.member(label.accessors[0].field.value_or(0)) : nullptr;
  key += label.mark;
  member != nullptr ? static_cast<void>(key.append(member->text)) : append_key(key, label_value(label, record));
}

Labels extras_of(const Record& record) {
  Labels extras;
  for (std::size_t i = 0; i < record.keys().size(); ++i) {
    const Value value = record[i];
    const auto* const text = std::get_if<std::string_view>(&value);
    const bool is_measurement = text != nullptr && record.line && number_in(*text);  // In a table, every cell is text.
    if (text == nullptr || is_measurement || !is_fit_to_show(record.keys()[i], *text)) continue;
    extras[record.keys()[i]] = label_of(*text, record.decimal);
  }
  return extras;
}

}  // namespace

const Plan& RecordBatch::plan_for(const Record& record, bool is_document, const Strings& holders) {
  key_.assign(record.document ? "n" : "t").append(join(holders));
  for (const std::string& key : record.keys()) key_.append(1, '\0').append(key);
  if (plans_.size() > 1000) plans_.clear();
  const auto [entry, added] = plans_.try_emplace(key_, collector_.mapping_, collector_.queries_, record, holders);
  if (added && fields_.size() < 1000) fields_.insert(record.keys().begin(), record.keys().end());
  plan_shape_ = is_document ? 0 : record.shape();
  plan_ = &entry->second;
  recent_.resize(plan_->groupings.size());
  current_.resize(plan_->groupings.size());
  return *plan_;
}

void RecordBatch::note_context(const Plan& plan, const Record& record, LocalGroup& local) {
  key_.clear();
  for (const Plan::Label& label : plan.context) {
    if ((local.mixed_context & bit_of(label)) == 0) append_label(key_, label, record);
  }
  if (key_ == local.context_key) return;
  local.context_key = key_;
  for (const Plan::Label& label : plan.context) {
    const Value value = label_value(label, record);
    if (std::holds_alternative<Absent>(value)) continue;
    const std::string text = label_of(value, record.decimal);
    if (auto& known = local.group.context.try_emplace(label.name, text).first->second; known != text) {
      known.clear();
      local.mixed_context |= bit_of(label);
    }
  }
}

RecordBatch::LocalGroup& RecordBatch::group_for(const Plan& plan, std::size_t grouping, const Record& record,
                                                bool is_document) {
  const std::vector<Plan::Label>& labels = plan.groupings[grouping];
  const bool is_separate = collector_.mapping_.separate;
  auto& [recent_key, local] = recent_[grouping];
  const bool is_constant = labels.empty() && record.list.empty() && !is_document && !is_separate;
  if (is_constant && local != nullptr && local->is_touched && recent_key.empty()) {
    const auto is_watched = [mixed = local->mixed_context](const Plan::Label& label) {
      return (mixed & bit_of(label)) == 0;
    };
    if (std::ranges::none_of(plan.context, is_watched)) return *local;
  }
  key_.clear();
  if (is_document) key_ += 'd';
  if (!record.list.empty()) append_key(key_, record.list);
  if (is_separate) append_key(key_, static_cast<double>(counts_.records));
  for (const Plan::Label& label : labels) append_label(key_, label, record);
  if (local == nullptr || key_ != recent_key) {
    recent_key = key_;
    key_.append(std::bit_cast<std::array<char, sizeof grouping>>(grouping).data(), sizeof grouping);
    const auto [entry, added] = groups_.try_emplace(key_);
    local = &entry->second;
    if (added) {
      local->group = {.grouping = grouping, .is_document = is_document};
      for (const Plan::Label& label : labels) {
        const Value value = label_value(label, record);
        if (label.is_required || value.index() != 0) local->group.labels[label.name] = label_of(value, record.decimal);
      }
      if (!record.list.empty()) local->group.labels["list"] = record.list;
      if (is_separate) local->group.extras = extras_of(record);
    }
  }
  if (!std::exchange(local->is_touched, true)) touched_.push_back(local);
  if (!plan.context.empty()) note_context(plan, record, *local);
  return *local;
}

void RecordBatch::add_to_query(const Plan& plan, std::size_t index, const Record& record, bool is_document) {
  const Plan::QueryPlan& query = plan.queries[index];
  if ((query.is_filtered && !query.where.holds(record)) || query.unless.holds(record)) return;
  LocalGroup*& local = current_[query.grouping];
  if (local == nullptr || is_document)
    local = &group_for(plan, query.grouping, record, is_document && query.role == Role::samples);
  Accumulator& into = local->group.accumulator(index);
  if (query.role != Role::samples) {
    const bool of_failures = query.role == Role::failures;
    collector_.count_routine_records(local->group);
    local->has_tally = true;
    into.has_only_samples = false;
    if (of_failures ? health_.failures != 0 : !health_.nonfinite.empty())
      plan.health.tally(health_, of_failures, record, counts_.records, is_document, into);
    if (!is_document) into.attempts += of_failures ? health_.attempts : 1;
    return;
  }
  const bool is_left_out = health_.failed && (query.needs_success || query.rules.empty());
  bool applies = false;
  for (const BoundRule& rule : query.rules) {
    if (!rule.applies(record)) continue;
    if (!is_left_out && rule.extract(record, counts_.records, into)) return;
    applies = true;
  }
  into.has_only_samples = false;
  into.has_field = into.has_field || applies;
  into.failed += is_left_out ? 1 : 0;
  into.missing += applies && !is_left_out && !collector_.mapping_.separate ? 1 : 0;
}

void RecordBatch::add(const Record& record, bool is_document, const Strings& holders) {
  const Plan& plan = plan_ != nullptr && plan_shape_ == record.shape() && !is_document
                         ? *plan_
                         : plan_for(record, is_document, holders);
  if (!is_document) ++counts_.records;
  if (!is_document && plan.skip.holds(record)) {
    ++counts_.skipped;
    return;
  }
  const bool is_warmup = plan.warmup.holds(record) || equal_ignoring_case(record.list.substr(0, 6), "warmup");
  plan.health.examine(record, health_);
  counts_.warmup += is_warmup && !is_document ? 1 : 0;
  counts_.failed += health_.failed && !is_warmup ? 1 : 0;
  if (collector_.surveys_ && !is_warmup) survey_.add(record, holders);
  for (LocalGroup*& local : current_) local = nullptr;

  const bool is_routine = health_.reports_failures && health_.failures == 0 && health_.attempts == 1 &&
                          health_.nonfinite.empty() && !is_document;
  if (is_routine) {
    for (const std::size_t grouping : plan.counting_groupings)
      ++(current_[grouping] = &group_for(plan, grouping, record, false))->group.routine_records;
    for (const std::size_t i : plan.routine_queries) {
      if (!is_warmup || plan.queries[i].role != Role::samples) add_to_query(plan, i, record, false);
    }
    return;
  }
  for (std::size_t i = 0; i < plan.queries.size(); ++i) {
    const Plan::QueryPlan& query = plan.queries[i];
    const bool has_something = query.role == Role::samples ? !is_warmup && (!query.rules.empty() || health_.failed)
                               : query.role == Role::failures
                                   ? health_.reports_failures && (!is_document || health_.failures != 0)
                                   : !is_document || !health_.nonfinite.empty();
    if (has_something) add_to_query(plan, i, record, is_document);
  }
}

void RecordBatch::commit(std::size_t first_line) {
  Collector::Counts& all = collector_.counts_;
  for (LocalGroup* local : touched_) {
    Group& group = local->group;
    if (local->shared == nullptr) local->shared = &collector_.group_like(group);
    for (const auto& [name, value] : group.context) {
      if (auto& known = local->shared->context.try_emplace(name, value).first->second; known != value) known.clear();
    }
    if (std::exchange(local->has_tally, false)) collector_.count_routine_records(*local->shared);
    local->shared->routine_records += std::exchange(group.routine_records, 0);
    for (std::size_t i = 0; i < group.accumulators.size(); ++i) {
      if (group.accumulators[i]) local->shared->accumulator(i).absorb(*group.accumulators[i], all.records, first_line);
    }
    local->is_touched = false;
  }
  touched_.clear();
  if (collector_.mapping_.separate) {
    groups_.clear();
    recent_.assign(recent_.size(), {});
  }
  all = {all.records + counts_.records, all.skipped + counts_.skipped, all.warmup + counts_.warmup,
         all.failed + counts_.failed};
  counts_ = {};
  if (collector_.fields_.size() < 1000) collector_.fields_.merge(fields_);
  fields_.clear();
  if (collector_.surveys_) collector_.survey_.absorb(survey_);
}

}  // namespace inferbudget
