#include "readers/opened_file.hpp"

#include <algorithm>

#include "collect/record_batch.hpp"

namespace inferbudget {
namespace {

/// The budgets' queries, and on request one for all that the format can measure.
std::vector<Query> wanted_queries(const Reading& reading, const Mapping& mapping) {
  std::vector<Query> wanted = reading.queries;
  if (!reading.everything) return wanted;
  const auto want = [&](const Metric& metric) {
    wanted.push_back({.metric = metric, .stats = {metric.default_stat()}, .with_stages = true});
  };
  for (const KnownMetric& metric : known_metrics()) {
    // Outputs are kept only for the budgets that compare them, and to tell a newcomer that they are there.
    const bool needs_a_budget =
        Metric(metric.name).compares_outputs() && !mapping.metrics.contains(std::string(metric.name));
    if (metric.role != Role::span && (!needs_a_budget || (reading.survey && metric.role == Role::match)))
      want(metric.name);
  }
  for (const auto& [name, rules] : mapping.metrics) {
    if (!Metric(name).is_known()) want(name);
    for (const std::string& stage : rules.empty() ? Strings() : rules.front().sum) want(stage);
  }
  return wanted;
}

/// The queries that concern this file, each selection once.
std::vector<Query> queries_for(const Reading& reading, const Mapping& mapping, Source& source) {
  std::vector<Query> queries;
  std::map<Selection, std::size_t> indexes;
  for (Query& query : wanted_queries(reading, mapping)) {
    if (!query.scope.admits(source.path, mapping.name)) continue;
    const auto [entry, is_new] = indexes.try_emplace(query.selection(), queries.size());
    if (is_new) {
      source.selections.push_back(entry->first);
      std::erase_if(query.unless, [&](const Scope& other) { return !other.admits(source.path, mapping.name); });
      queries.push_back(query);
    }
    Query& joint = queries[entry->second];
    joint.stats.insert_range(query.stats);
    joint.with_stages = joint.with_stages || query.with_stages;
    joint.with_blocks = joint.with_blocks || query.with_blocks || reading.everything;
    joint.needs_evidence = joint.needs_evidence || query.needs_evidence || reading.everything;
  }
  return queries;
}

}  // namespace

Run OpenedFile::not_data(std::string_view reason) const {
  if (must_be_data) throw Error(Place{source->path}, "{}", reason);
  return {.passed_over = {source->path}};
}

Collector& OpenedFile::start(bool has_tallies) {
  if (mapping == nullptr) mapping = &builtin_format("plain");
  source->definitions += mapping->definition;
  std::vector<Query> queries = queries_for(reading, *mapping, *source);
  if (!has_tallies) std::erase_if(queries, [](const Query& query) { return query.metric.is_tally(); });
  collector = std::make_unique<Collector>(*mapping, std::move(queries), reading.survey && has_tallies);
  return *collector;
}

BatchMaker OpenedFile::batches() const {
  return [this] { return std::make_unique<RecordBatch>(*collector); };
}

void OpenedFile::take_records(const std::function<void(const Emit&)>& read) const {
  RecordBatch batch(*collector);
  std::size_t pending = 0;
  read([&](const Record& record) {
    batch.add(record);
    if (++pending % 4096 == 0) batch.commit(0);
  });
  batch.commit(0);
}

Run OpenedFile::finish() const {
  Run run{"", {source}, collector->finish(source, pacing.threads)};
  const bool is_blank = source->records == 0 && run.series.empty() && !source->profile;
  if (is_blank && is_named)
    throw Error(Place{source->path}, "there are no records in it{}",
                source->notes.empty() ? "" : ", only " + join(source->notes));
  if (is_blank) source->notes.emplace_back("the file, which has no records");
  const auto needs_some = [](const Query& query) { return substance_needed(query) != Substance::none; };
  const auto tells_nothing = [](const Series& series) { return series.metric.is_tally() && series.findings.empty(); };
  if (!is_blank && collector->census.substance == Substance::none &&
      std::ranges::any_of(collector->queries, needs_some) && std::ranges::all_of(run.series, tells_nothing))
    source->notes.emplace_back("the file, which has no results");
  return run;
}

}  // namespace inferbudget
