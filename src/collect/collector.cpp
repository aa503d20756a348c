#include "collect/collector.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/parallel.hpp"
#include "base/privacy.hpp"

namespace inferbudget {
namespace {

std::vector<Grouping> groupings_of(const std::vector<Query>& queries) {
  std::map<Strings, Grouping> by_labels;
  for (const Query& query : queries) by_labels.try_emplace(query.by, query.by).first->second.queries.push_back(&query);
  return by_labels | std::views::values | std::ranges::to<std::vector>();
}

/// With no keys to find, a plan asks for all that it could use.
Binder::Asked keys_asked(const Mapping& mapping, const std::vector<Grouping>& groupings) {
  Binder::Asked asked;
  static_cast<void>(Plan(mapping, groupings, Binder({}, 0, &asked)));
  return asked;
}

void report(const Census& census, Source& source) {
  source.records = census.records;
  source.fields.assign(census.fields.begin(), census.fields.end());
  source.survey = census.survey.fields();
  if (census.warmup > 0) source.notes.push_back(counted(census.warmup, "warm-up record"));
  if (census.failed > 0) source.notes.push_back("the timings of " + counted(census.failed, "failed record"));
  if (census.skipped > 0) source.notes.push_back(counted(census.skipped, "record") + " that the format skips");
}

/// `records_have_it`: some record has a value for the metric, or what it takes to count 0.
bool makes_a_series(const Accumulator& found, const Metric& metric, bool is_document, bool records_have_it) {
  const Accumulator::Rare& rare = found.rare();
  if (metric.is_tally()) return found.is_used && (records_have_it || rare.first_bad);
  if (is_document && records_have_it) return false;
  if (found.has_data()) return true;
  // Labels that lost all their samples stay in sight, so that they cannot pass unseen.
  if (records_have_it) return rare.failed + rare.missing > 0;
  return (rare.missing > 0 && !is_document && metric.is_known()) || (rare.failed > 0 && rare.has_field);
}

void count_doubtful_as_failed(const Census& census, Accumulator& tally) {
  const double failed =
      (census.is_timed ? tally.rare().untimed : 0) + (census.is_answered ? tally.rare().unanswered : 0);
  if (failed == 0) return;
  tally.change().total += failed;
  if (!tally.rare().first_bad) tally.change().first_bad = Finding{0, 0, ": they have no time, or no tokens"};
}

Labels context_of(const Group& group, const Mapping& mapping) {
  Labels context;
  for (std::size_t i = 0; const std::string& name : std::views::keys(mapping.context)) {
    if (!group.context[i].empty() && !group.is_mixed(i)) context.emplace(name, shown_label(name, group.context[i]));
    ++i;
  }
  return context;
}

/// A series that is yet to be described.
struct Job {
  const Query* query;
  const Group* group;
  Accumulator* found;
};

}  // namespace

void Census::absorb(Census& later) {
  records += std::exchange(later.records, 0);
  skipped += std::exchange(later.skipped, 0);
  warmup += std::exchange(later.warmup, 0);
  failed += std::exchange(later.failed, 0);
  substance = std::max(substance, later.substance);
  is_timed = is_timed || later.is_timed;
  is_answered = is_answered || later.is_answered;
  sightings.resize(later.sightings.size());
  for (const auto& [known, seen] : std::views::zip(sightings, later.sightings)) {
    if (seen.has_field && !known.has_field) known.others.clear();
    known.has_field = known.has_field || seen.has_field;
    known.has_value = known.has_value || seen.has_value;
    if (known.has_field == seen.has_field && known.others.size() < 1000) known.others.insert_range(seen.others);
  }
  if (fields.size() < kMostFields) fields.merge(later.fields);
  later.fields.clear();
  survey.absorb(later.survey);
}

Collector::Collector(const Mapping& format, std::vector<Query> wanted, bool takes_survey)
    : mapping(format),
      queries(std::move(wanted)),
      groupings(groupings_of(queries)),
      asked(keys_asked(mapping, groupings)),
      surveys(takes_survey) {}

void Collector::absorb(Group& later, std::size_t first_line) {
  if (later.whole == nullptr && !mapping.separate) later.whole = by_key_[later.key];
  if (later.whole == nullptr) {
    if (groups_.size() == limits::kSeries) {
      throw Error("more than {} series; is one of the labels ({}) different in every record?", limits::kSeries,
                  shorten(describe(shown_labels(later.labels)), 80));
    }
    later.whole = by_key_[later.key] =
        &groups_.emplace_back(Group{.found = std::vector<Accumulator>(later.found.size()),
                                    .context = later.context,
                                    .grouping = later.grouping,
                                    .is_document = later.is_document,
                                    .labels = later.labels,
                                    .extras = later.extras});
  }
  for (std::size_t i = 0; i < later.found.size(); ++i) {
    if (later.found[i].is_used) later.whole->found[i].absorb(later.found[i], census.records, first_line);
  }
  later.has_news = false;
  if (!std::exchange(later.has_new_context, false)) return;
  for (std::size_t i = 0; i < later.context.size(); ++i) {
    if (!later.context[i].empty()) later.whole->note(i, later.context[i]);
  }
  later.whole->mixed |= later.mixed;
}

std::vector<Series> Collector::finish(const std::shared_ptr<Source>& source, std::size_t threads) {
  source->format = mapping.name;
  source->is_adaptive = mapping.adaptive;
  report(census, *source);
  census.sightings.resize(probed(groupings).size());
  source->sightings.insert_range(std::views::zip(probed(groupings), census.sightings));
  std::map<const Query*, std::vector<Job>> by_query;
  for (Group& group : groups_) {
    for (const auto& [query, found] : std::views::zip(groupings[group.grouping].queries, group.found)) {
      count_doubtful_as_failed(census, found);
      if (found.is_used) by_query[query].push_back({query, &group, &found});
    }
  }

  std::vector<Job> jobs;
  std::vector<Series> series;
  std::size_t samples = 0;
  for (const auto& [query, all] : by_query) {
    const auto has_it = [](const Job& job) { return !job.group->is_document && job.found->has_data(); };
    const bool records_have_it =
        (query->metric.is_tally() && census.substance >= substance_needed(*query)) || std::ranges::any_of(all, has_it);
    const Selection selection = query->selection();
    std::size_t missing = 0;
    for (const Job& job : all) {
      if (!makes_a_series(*job.found, query->metric, job.group->is_document, records_have_it)) continue;
      jobs.push_back(job);
      series.push_back({source, selection, query->metric});
      samples += job.found->samples.size() + 100;
      missing += job.found->rare().missing;
    }
    const std::string note = fmt::format("{} with no {}", counted(missing, "record"), query->metric.name());
    if (missing > 0 && !is_one_of(note, source->notes)) source->notes.push_back(note);
  }

  parallel_for(jobs.size(), samples > 100'000 ? threads : 1, [&](std::size_t i) {
    const auto [query, group, found] = jobs[i];
    series[i].labels = shown_labels(group->labels);
    series[i].context = context_of(*group, mapping);
    series[i].extras = group->extras;
    std::exchange(*found, {}).describe(*query, threads, series[i]);
  });
  return series;
}

}  // namespace inferbudget
