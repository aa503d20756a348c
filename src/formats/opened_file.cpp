#include "formats/opened_file.hpp"

#include <algorithm>

#include "model/error.hpp"
#include "model/metric.hpp"

namespace inferbudget {
namespace {

/// The queries that concern this file, each selection once.
std::vector<Query> queries_for(const Reading& reading, const Mapping& mapping, Source& source) {
  std::vector<Query> wanted = reading.queries;
  const auto want = [&](std::string_view name, std::string_view stat) {
    wanted.push_back(whole(name));
    wanted.back().stats = {Stat(stat)};
    wanted.back().with_stages = true;
  };
  if (reading.everything) {
    for (const Metric& metric : metric_catalogue()) {
      if (!is_span_metric(metric.name)) want(metric.name, metric.default_stat);
    }
    for (const auto& [name, rules] : mapping.metrics) {
      if (find_metric(name) == nullptr) want(name, "median");
      for (const std::string& stage : rules.empty() ? Strings() : rules.front().sum) want(stage, "median");
    }
  }
  std::vector<Query> queries;
  for (Query& query : wanted) {
    if (!query.scope.admits(source.path, mapping.name)) continue;
    const std::string selection = query.selection();
    const auto index =
        static_cast<std::size_t>(std::ranges::find(source.selections, selection) - source.selections.begin());
    if (index == queries.size()) {
      source.selections.push_back(selection);
      std::erase_if(query.unless, [&](const Scope& other) { return !other.admits(source.path, mapping.name); });
      queries.push_back(query);
    }
    queries[index].stats.insert(query.stats.begin(), query.stats.end());
    queries[index].with_stages = queries[index].with_stages || query.with_stages;
    queries[index].with_blocks = queries[index].with_blocks || query.with_blocks || reading.everything;
    queries[index].needs_evidence = queries[index].needs_evidence || query.needs_evidence || reading.everything;
  }
  return queries;
}

}  // namespace

Run OpenedFile::not_data(std::string_view reason) const {
  if (must_be_data) throw Error("{}: {}", source->path, reason);
  return {.passed_over = {source->path}};
}

Collector OpenedFile::start(const Mapping& mapping) const {
  std::vector<Query> queries = queries_for(reading, mapping, *source);
  // A trace's events are not searched for NaN, so it has no evidence either way.
  if (mapping.reader == "trace") std::erase_if(queries, [](const Query& query) { return is_tally(query.metric); });
  return {mapping, std::move(queries), planners, source->path, reading.survey && mapping.reader != "trace"};
}

Run OpenedFile::finish(Collector& collector) const {
  Run run{"", {source}, collector.finish(source, pacing.threads)};
  const bool is_blank = source->records == 0 && run.series.empty() && !source->profile;
  if (is_blank && is_named)
    throw Error("{}: there are no records in it{}", source->path,
                source->notes.empty() ? "" : ", only " + join(source->notes));
  if (is_blank) source->notes.emplace_back("the file, which has no records");
  const auto needs_some = [](const Query& query) { return substance_needed(query) != Substance::none; };
  const auto tells_nothing = [](const Series& series) { return is_tally(series.metric) && series.findings.empty(); };
  if (!is_blank && collector.census.substance == Substance::none &&
      std::ranges::any_of(collector.queries(), needs_some) && std::ranges::all_of(run.series, tells_nothing))
    source->notes.emplace_back("the file, which has no results");
  return run;
}

}  // namespace inferbudget
