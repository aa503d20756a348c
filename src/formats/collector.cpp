#include "formats/collector.hpp"

#include <algorithm>

#include "formats/value.hpp"
#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/metric.hpp"
#include "model/parallel.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostFields = 1000;

void report(const Census& census, Source& source) {
  source.records = census.records;
  source.fields.assign(census.fields.begin(), census.fields.end());
  source.survey = census.survey.fields();
  if (census.warmup > 0) source.notes.push_back(counted(census.warmup, "warm-up record"));
  if (census.failed > 0) source.notes.push_back("the timings of " + counted(census.failed, "failed record"));
  if (census.skipped > 0) source.notes.push_back(counted(census.skipped, "record") + " that the format skips");
}

/// `records_have_it`: some record has a value for the metric, or what it takes to count 0.
bool makes_a_series(const Column& column, GroupId group, const Query& query, bool is_document, bool records_have_it) {
  const Accumulator* const found = column.find(group);
  if (is_tally(query.metric)) return found != nullptr && (records_have_it || found->first_bad);
  if (is_document && records_have_it) return false;
  if (column.has_data(group)) return true;
  if (found == nullptr) return false;
  // Labels that lost all their samples stay in sight, so that they cannot pass unseen.
  if (records_have_it) return found->failed + found->missing > 0;
  const bool is_blank = found->missing > 0 && !is_document && find_metric(query.metric) != nullptr;
  return is_blank || (found->failed > 0 && found->has_field);
}

Labels fit_for_reports(const Labels& labels) {
  Labels fit;
  for (const auto& [name, value] : labels) {
    if (!value.empty()) fit.emplace(name, without_secrets(value));
  }
  return fit;
}

}  // namespace

void Census::add_fields(const Strings& keys) {
  if (fields.size() < kMostFields) fields.insert(keys.begin(), keys.end());
}

void Census::absorb(Census& later) {
  records += std::exchange(later.records, 0);
  skipped += std::exchange(later.skipped, 0);
  warmup += std::exchange(later.warmup, 0);
  failed += std::exchange(later.failed, 0);
  substance = std::max(substance, later.substance);
  if (fields.size() < kMostFields) fields.merge(later.fields);
  later.fields.clear();
  survey.absorb(later.survey);
}

Collector::Collector(const Mapping& mapping, std::vector<Query> queries, Planners& planners, std::string file,
                     bool surveys)
    : mapping_(mapping),
      queries_(std::move(queries)),
      planner_(planners.of(mapping, queries_)),
      file_(std::move(file)),
      surveys_(surveys),
      columns_(queries_.size()) {}

GroupId Collector::admit(Hash key, Group&& group) {
  const auto id = static_cast<GroupId>(groups_.size());
  if (!mapping_.separate) {
    if (const auto [known, added] = ids_.try_emplace(key, id); !added) return known->second;
  }
  if (id == limits::kSeries) {
    throw Error("{}: more than {} series; is one of the labels ({}) different in every record?", file_, limits::kSeries,
                shorten(describe(fit_for_reports(group.labels)), 80));
  }
  groups_.push_back(std::move(group));
  return id;
}

std::vector<GroupId> Collector::groups_with_series(std::size_t query) const {
  const Column& column = columns_[query];
  bool records_have_it = is_tally(queries_[query].metric) && census.substance >= substance_needed(queries_[query]);
  for (GroupId id = 0; id < groups_.size() && !records_have_it; ++id)
    records_have_it = !groups_[id].is_document && column.has_data(id);
  std::vector<GroupId> chosen;
  for (GroupId id = 0; id < groups_.size(); ++id) {
    if (makes_a_series(column, id, queries_[query], groups_[id].is_document, records_have_it)) chosen.push_back(id);
  }
  return chosen;
}

std::vector<Series> Collector::finish(const std::shared_ptr<Source>& source, std::size_t threads) {
  source->format = mapping_.name;
  report(census, *source);

  struct Job {
    std::size_t query;
    std::size_t first_series;
    std::size_t samples;
    std::vector<GroupId> groups;
  };
  // Among very many series, a job is a whole shard: it is sorted out and digested while it is in one core's cache.
  const bool by_shard = groups_.size() > 2 * threads * Column::kShardGroups;
  const std::size_t stride = by_shard ? Column::kShardGroups : 1;
  std::vector<Job> jobs;
  std::size_t count = 0;
  std::size_t samples = 0;
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    std::size_t missing = 0;
    for (const GroupId id : groups_with_series(i)) {
      if (!by_shard) columns_[i].settle(id);
      if (jobs.empty() || jobs.back().query != i || jobs.back().groups[0] / stride != id / stride)
        jobs.push_back({i, count, 0});
      jobs.back().groups.push_back(id);
      ++count;
      const Accumulator* const found = columns_[i].find(id);
      if (found == nullptr) continue;
      jobs.back().samples += found->samples.size();
      samples += found->samples.size();
      missing += found->missing;
    }
    const std::string note = fmt::format("{} with no {}", counted(missing, "record"), queries_[i].metric);
    if (missing > 0 && !is_one_of(note, source->notes)) source->notes.push_back(note);
  }

  std::vector<Series> series(count);
  // The longest first, so that the threads finish together.
  std::ranges::sort(jobs, std::greater(), &Job::samples);
  parallel_for(jobs.size(), by_shard || samples > 100'000 ? threads : 1, [&](std::size_t i) {
    const Query& query = queries_[jobs[i].query];
    const std::string selection = query.selection();
    Column& column = columns_[jobs[i].query];
    column.settle(jobs[i].groups[0]);
    Series* next = &series[jobs[i].first_series];
    for (const GroupId id : jobs[i].groups) {
      const Group& group = groups_[id];
      *next = {source,      selection, query.metric, fit_for_reports(group.labels), fit_for_reports(group.context),
               group.extras};
      column.release(id)->describe(query, threads, *next++);
    }
  });
  return series;
}

}  // namespace inferbudget
