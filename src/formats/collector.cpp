#include "formats/collector.hpp"

#include <algorithm>

#include "formats/value.hpp"
#include "input/parallel.hpp"
#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/metric.hpp"

namespace inferbudget {
namespace {

Labels fit_for_reports(Labels labels) {
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  for (auto& label : labels) label.second = without_secrets(std::move(label.second));
  return labels;
}

}  // namespace

Collector::Collector(const Mapping& mapping, std::vector<Query> queries, std::string file, bool survey)
    : mapping_(mapping),
      queries_(std::move(queries)),
      groupings_(groupings_of(queries_)),
      file_(std::move(file)),
      surveys_(survey) {}

Group& Collector::group_like(const Group& seen) {
  std::string key = fmt::format("{} {} {}", seen.grouping, seen.is_document, mapping_.separate ? groups_.size() : 0);
  for (const auto& [name, value] : seen.labels) key.append(1, '\0').append(name).append(1, '\0').append(value);
  Group*& group = index_[key];
  if (group != nullptr) return *group;
  if (groups_.size() == limits::kSeries) {
    throw Error("{}: more than {} series; is one of the labels ({}) different in every record?", file_, limits::kSeries,
                shorten(describe(fit_for_reports(seen.labels)), 80));
  }
  group = &groups_.emplace_back(
      Group{.grouping = seen.grouping, .is_document = seen.is_document, .labels = seen.labels, .extras = seen.extras});
  return *group;
}

void Collector::count_routine_records(Group& group) const {
  for (std::size_t i = 0; i < queries_.size() && group.routine_records > 0; ++i) {
    if (groupings_[i] == group.grouping && is_whole_tally(queries_[i]))
      group.accumulator(i).attempts += group.routine_records;
  }
  group.routine_records = 0;
}

void Collector::note_left_out(Source& source) const {
  if (counts_.warmup > 0) source.notes.push_back(counted(counts_.warmup, "warm-up record"));
  if (counts_.failed > 0) source.notes.push_back("the timings of " + counted(counts_.failed, "failed record"));
  if (counts_.skipped > 0) source.notes.push_back(counted(counts_.skipped, "record") + " that the format skips");
}

std::vector<Series> Collector::finish(const std::shared_ptr<Source>& source, std::size_t threads) {
  source->format = mapping_.name;
  source->records = counts_.records;
  source->fields.assign(fields_.begin(), fields_.end());
  source->survey = survey_.fields();
  note_left_out(*source);
  for (Group& group : groups_) count_routine_records(group);

  struct Job {
    const Query* query;
    Accumulator* accumulator;
    std::size_t index;
  };
  std::vector<Job> jobs;
  std::vector<Series> series;
  std::size_t samples = 0;
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    const Query& query = queries_[i];
    const auto gathered = [i](const Group& group) {
      return i < group.accumulators.size() ? group.accumulators[i].get() : nullptr;
    };
    const bool records_have_it = std::ranges::any_of(groups_, [&](const Group& group) {
      return !group.is_document && gathered(group) != nullptr && gathered(group)->has_data();
    });
    const std::string selection = query.selection();
    std::size_t missing = 0;
    for (const Group& group : groups_) {
      Accumulator* const found = gathered(group);
      if (found == nullptr || (group.is_document && records_have_it)) continue;
      // Labels that lost all their samples stay in sight, so that they cannot pass unseen.
      const bool is_blank = found->missing > 0 && !group.is_document && find_metric(query.metric) != nullptr;
      const bool is_emptied =
          records_have_it ? found->failed + found->missing > 0 : (found->failed > 0 && found->has_field) || is_blank;
      if (!found->has_data() && !is_emptied && !is_tally(query.metric)) continue;
      missing += found->missing;
      samples += found->samples.size();
      jobs.push_back({&query, found, series.size()});
      series.push_back({source, selection, query.metric, fit_for_reports(group.labels), fit_for_reports(group.context),
                        group.extras});
    }
    const std::string note = fmt::format("{} with no {}", counted(missing, "record"), query.metric);
    if (missing > 0 && !is_one_of(note, source->notes)) source->notes.push_back(note);
  }
  // The longest first, so that the threads finish together.
  std::ranges::stable_sort(jobs, std::greater(), [](const Job& job) { return job.accumulator->samples.size(); });
  parallel_for(jobs.size(), samples > 100'000 ? threads : 1, [&](std::size_t i) {
    jobs[i].accumulator->describe(*jobs[i].query, series[jobs[i].index]);
    jobs[i].accumulator->samples = std::vector<double>();
  });
  return series;
}

}  // namespace inferbudget
