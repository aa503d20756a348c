#include "gate/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/hash.hpp"
#include "gate/doubts.hpp"
#include "gate/identity.hpp"
#include "gate/missing.hpp"
#include "gate/outputs.hpp"
#include "gate/work.hpp"
#include "stats/quantiles.hpp"

namespace inferbudget {
namespace {

/// One series through all the runs; null where a run lacks it.
struct Row {
  SeriesList candidates;
  SeriesList baselines;
};

/// One statistic for all runs: the mean, if one of them has to use that.
Stat stat_for(const Budget& budget, const Row& row) {
  const auto needs_mean = [&](const Series* series) {
    return series != nullptr && budget.stat_for(*series) == Stat::mean;
  };
  const Series* const baseline = row.baselines.empty() ? nullptr : row.baselines.back();
  const bool baseline_needs_it =
      needs_mean(baseline) && !baseline->is_boolean() && row.candidates[0]->value(Stat::mean);
  return baseline_needs_it || std::ranges::any_of(row.candidates, needs_mean) ? Stat::mean : budget.stat_or_default();
}

std::optional<Better> direction(const Budget& budget, const Check& check) {
  if (budget.better) return budget.better;
  if (check.stat == Stat::stddev) return Better::lower;
  if (const auto known = check.metric.better(check.kind); known && check.stat != Stat::count) return known;
  if (budget.max.has_value() == budget.min.has_value()) return std::nullopt;
  return budget.max ? Better::lower : Better::higher;
}

/// Why a limit cannot be held against values of this kind, if so.
std::string unit_fault(const Budget& budget, Kind kind) {
  const bool is_bare = kind == Kind::number || kind == Kind::count;
  for (const auto& limit :
       {budget.max, budget.min, budget.max_regression ? budget.max_regression->amount : std::nullopt}) {
    if (!limit || limit->kind == kind || (limit->kind == Kind::number && (is_bare || limit->value == 0))) continue;
    if (kind == Kind::number && limit->kind == Kind::ratio) continue;
    return is_bare ? fmt::format("the field has no unit; give the budget one, such as unit: {}",
                                 canonical_unit(limit->kind))
                   : fmt::format("the values are in {}, so the limit needs one of {}", canonical_unit(kind),
                                 join(unit_names(kind)));
  }
  return "";
}

/// Why one run's series cannot be judged, if so.
std::string fault_of(const Series& series, const Budget& budget, Stat stat) {
  const std::string& file = series.source->path;
  if (!series.problem.empty()) return file + ": " + series.problem;
  if (series.nonfinite > 0) return "";
  if (!series.value(stat)) {
    Strings offered;
    for (const auto& known : series.stats) {
      if (series.quantiles.empty() || !known.first.percent() || !std::ranges::contains(kGrid, known.first.percent()))
        offered.push_back(known.first.name());
    }
    if (!series.quantiles.empty()) offered.emplace_back("min, median, max and every fifth percentile");
    return fmt::format("{} has no {} of {}, only {}", file, stat.name(), series.metric.name(), join(offered));
  }
  if (series.count >= budget.min_samples) return "";
  if (series.count == 0)
    return fmt::format("{} does not say how many samples it summarises, so min_samples cannot hold", file);
  return fmt::format("{}, fewer than min_samples: {}", counted(series.count, "sample"), budget.min_samples);
}

const Series* closest(const SeriesList& runs, Stat stat, double value) {
  if (runs.size() == 1) return runs[0];
  const auto gap = [&](const Series* series) { return std::abs(series->value(stat).value_or(0) - value); };
  return *std::ranges::min_element(runs.rbegin(), runs.rend(), {}, gap);
}

void note_differences(const Series& own, const Series& other, Check& check) {
  for (const auto& [mine, theirs] : {std::pair(&own.context, &other.context), std::pair(&own.labels, &other.labels)}) {
    for (const auto& [name, value] : *mine) {
      if (!theirs->contains(name) || theirs->at(name) == value) continue;
      check.warnings.push_back(check.changed_settings.emplace_back(
          fmt::format("{} is {}; in the baseline, {}", name, shorten(value, 80), shorten(theirs->at(name), 80))));
    }
  }
}

/// Why the budget's direction cannot be trusted, if so.
std::string direction_fault(const Budget& budget, const Check& check) {
  if (budget.max_regression && !check.better) return "say which way is better, with better: lower or better: higher";
  const bool is_lone = budget.max.has_value() != budget.min.has_value();
  if (!is_lone || (!budget.max_regression && !budget.better) ||
      check.better == (budget.max ? Better::lower : Better::higher))
    return "";
  return fmt::format(
      "a lone {0} says that {1} is better, but {2} says {3}; {4}", budget.max ? "max" : "min",
      budget.max ? "lower" : "higher", budget.better ? "the budget" : "the metric", budget.max ? "higher" : "lower",
      budget.better || check.metric.is_known() ? "give that limit a budget of its own" : "say which, with better");
}

void refuse(Check& check, std::string reason, Outcome outcome = Outcome::error) {
  check.outcome = outcome;
  check.reason = std::move(reason);
}

void compare_row(const Row& row, bool baselines_are_named, Observations seen, Measured& measured) {
  Check& check = measured.check;
  SeriesList usable;
  bool saw_nan = false;
  // Snapshots from before release 1.3 do not say how they were read.
  const auto is_read_alike = [&](const Series* series) {
    return series != nullptr && (series->selection.id.empty() || row.candidates[0]->selection.id.empty() ||
                                 series->source->definitions == row.candidates[0]->source->definitions);
  };
  const bool has_like = std::ranges::any_of(row.baselines, is_read_alike);
  for (std::size_t run = 0; run < row.baselines.size(); ++run) {
    const Series* const series = row.baselines[run];
    if (series == nullptr || (has_like && !is_read_alike(series))) continue;
    if (series->nonfinite > 0 && !baselines_are_named) {
      measured.no_baseline = "this series has NaN in the recorded runs";
      continue;
    }
    saw_nan = saw_nan || series->nonfinite > 0;
    const auto value = series->value(check.stat);
    if (!value || !series->problem.empty() || series->kind != row.candidates[0]->kind) {
      measured.no_baseline = !series->problem.empty() ? "the baseline cannot serve: " + series->problem
                             : value                  ? "the baseline is in another kind of unit"
                                                      : fmt::format("the baseline has no {}", check.stat.name());
      continue;
    }
    usable.push_back(series);
    seen.baselines.push_back(*value);
    seen.baseline_runs.push_back(run);
  }
  if (usable.empty() && saw_nan && measured.budget->max_regression) refuse(check, "the baseline has only NaN to offer");
  if (usable.empty()) return;
  if (saw_nan) check.warnings.emplace_back("the baseline has NaN samples, which were left out");
  // Counts and peaks do not jitter within a run: they grow, and growth is no excuse.
  const auto blocks_of = [&](const Series& series) {
    const bool drifts = check.kind != Kind::memory && check.kind != Kind::count &&
                        check.metric.role() != Role::accuracy && series.blocks.contains(check.stat);
    return drifts ? series.blocks.at(check.stat) : std::vector<double>();
  };
  seen.candidate_blocks = blocks_of(*row.candidates[0]);
  seen.baseline_blocks = blocks_of(*usable.back());
  if (check.metric.role() == Role::accuracy) seen.sampling_error = sampling_error(*row.candidates[0], *usable.back());
  measured.comparison = compare(seen);
  const double baseline = measured.comparison->baseline;
  check.baseline = baseline;
  if (baseline != 0 || seen.value == 0) check.change = seen.value == baseline ? 0 : seen.value / baseline - 1;
  check.baseline_runs = usable.size();
  check.history = seen.baselines;
  check.baseline_series = closest(usable, check.stat, baseline);
  if (!has_like)
    measured.doubts.emplace_back("the baseline was read under other formats: or trace: settings; make it again");
  if (std::string tail = worse_tail(row.candidates, usable, check, seen.tolerance); !tail.empty())
    measured.doubts.push_back(std::move(tail));
  compare_work(row.candidates, *usable.back(), measured);
  note_differences(*row.candidates[0], *usable.back(), check);
}

void measure_row(const Row& row, const Catalogues& evidence, bool others_have_data, Measured& measured) {
  const Budget& budget = *measured.budget;
  Check& check = measured.check;
  check.stat = stat_for(budget, row);
  check.name = budget.title(check.stat);
  check.kind = check.stat == Stat::count ? Kind::count : row.candidates[0]->kind;
  check.better = direction(budget, check);
  check.runs = row.candidates.size();
  Observations seen{.paired = evidence.paired,
                    .better = check.better.value_or(Better::lower),
                    .tolerance = budget.max_regression.value_or(Tolerance{})};
  for (std::size_t run = 0; run < row.candidates.size(); ++run) {
    const Series* const series = row.candidates[run];
    if (series == nullptr)
      return refuse(check, fmt::format("the run {} lacks this series", evidence.candidates[run].run.name));
    if (series->is_comparison() && budget.max_regression)
      return refuse(check,
                    "these outputs are held against the baseline's already; give max or min, not max_regression");
    if (series->lacks_reference) return refuse(check, "there are no outputs to compare with yet", Outcome::skipped);
    if (!series->mismatch.empty()) {
      measured.is_dropped = budget.query.pairing.reference.empty();
      return refuse(check, series->mismatch);
    }
    if (std::string fault = fault_of(*series, budget, check.stat); !fault.empty()) {
      return refuse(check, std::move(fault), series->all_failed && others_have_data ? Outcome::fail : Outcome::error);
    }
    check.samples += series->count;
    if (series->nonfinite > 0 && !check.series) check.series = series;
    seen.candidates.push_back(series->value(check.stat).value_or(0));
  }
  if (check.series) {
    const std::size_t bad = check.series->nonfinite;
    return refuse(
        check,
        fmt::format("{} of {} samples {}", bad, bad + check.series->count,
                    check.series->is_comparison() ? "have a NaN, an infinity or another shape" : "are NaN or infinite"),
        Outcome::fail);
  }
  if (std::string fault = unit_fault(budget, check.kind); !fault.empty()) return refuse(check, std::move(fault));
  if (check.kind == Kind::number && budget.max.value_or(budget.min.value_or(Quantity{})).kind == Kind::ratio)
    check.kind = Kind::ratio;
  if (std::string fault = direction_fault(budget, check); !fault.empty()) return refuse(check, std::move(fault));
  if (check.stat != budget.stat_or_default() && std::ranges::none_of(row.candidates, &Series::is_boolean))
    check.warnings.emplace_back("the mean stands in for the median, which a summary lacks");

  const bool takes_worst =
      check.metric.is_tally() || check.kind == Kind::count || row.candidates[0]->is_comparison() ||
      (check.kind == Kind::memory && (check.stat == Stat::max || check.metric.role() == Role::peak));
  const auto [least, most] = std::ranges::minmax(seen.candidates);
  seen.value = !takes_worst ? median(seen.candidates) : seen.better == Better::lower ? most : least;
  // 30 would pass a floor of 60%.
  if (check.metric.role() == Role::accuracy && check.stat == Stat::mean && most > 1 && budget.min &&
      budget.min->value <= 1)
    return refuse(check, "the values are above 1, so they are no share; for per cent, give the budget unit: \"%\"");
  check.value = seen.value;
  check.series = closest(row.candidates, check.stat, seen.value);
  if (!check.series->is_comparison()) compare_row(row, evidence.baselines_are_named, std::move(seen), measured);
}

/// The series of the first run, and those that only later runs have, each with its match in every run.
std::vector<Row> rows_of(const Budget& budget, const Catalogues& evidence, SeriesList& all) {
  std::vector<SeriesList> candidates;
  for (const Catalogue& run : evidence.candidates) {
    const SeriesList own = run.select(budget);
    SeriesList& matched = candidates.emplace_back(all.empty() ? SeriesList() : match(all, own, budget.query.by));
    const std::set<const Series*> taken(matched.begin(), matched.end());
    for (const Series* series : own) {
      if (taken.contains(series)) continue;
      all.push_back(series);
      matched.push_back(series);
    }
  }
  std::vector<Row> rows(all.size());
  for (SeriesList& run : candidates) {
    run.resize(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      // What always holds is judged wherever it shows, even if only one run has the series.
      rows[i].candidates.push_back(run[i] == nullptr && !budget.implied_because.empty() ? all[i] : run[i]);
    }
  }
  const bool needs_baseline = budget.implied_because.empty() || budget.max_regression;
  for (const Catalogue& run : needs_baseline ? std::span(evidence.baselines) : std::span<const Catalogue>()) {
    const SeriesList matched = match(all, run.select(budget), budget.query.by);
    for (std::size_t i = 0; i < all.size(); ++i) rows[i].baselines.push_back(matched[i]);
  }
  return rows;
}

}  // namespace

std::vector<Measured> measure(const Budget& budget, const Catalogues& evidence) {
  const Stat stat = budget.stat_or_default();
  Measured blank{&budget, {budget.title(stat), budget.query.metric, stat}};
  blank.check.kind = budget.query.metric.kind().value_or(budget.max.value_or(budget.min.value_or(Quantity{})).kind);
  blank.check.better = direction(budget, blank.check);
  blank.check.line = static_cast<std::size_t>(budget.line);
  if (budget.max_regression)
    blank.no_baseline =
        evidence.baselines.empty() ? "there is no baseline yet" : "the baseline does not have this series";
  std::vector<Measured> results;
  const auto add_error = [&](std::string reason) -> Measured& {
    refuse(results.emplace_back(blank).check, std::move(reason));
    return results.back();
  };

  SeriesList all;
  const std::vector<Row> rows = rows_of(budget, evidence, all);
  const bool is_written = budget.implied_because.empty();
  if (std::string reason = is_written ? why_missing(budget, evidence.candidates, all) : ""; !reason.empty()) {
    add_error(std::move(reason));
    return results;
  }
  const SeriesList dropped = is_written ? dropped_series(budget, evidence.baselines, all) : SeriesList();
  std::vector<Labels> identities = identify(all);
  std::ranges::copy(identify(dropped), std::back_inserter(identities));
  Strings subjects = subjects_of(identities, budget.query.by);
  const bool has_data = std::ranges::any_of(all, [](const Series* series) { return series->problem.empty(); });
  HashCache<const Series*> taken(identities.size());
  results.reserve(identities.size() + 1);
  for (std::size_t i = 0; i < identities.size(); ++i) {
    if (i >= rows.size()) {
      add_error(why_dropped(*dropped[i - rows.size()], all)).is_dropped = true;
    } else if (const auto [twin, added] = taken.try_emplace(hash_of(identities[i]), all[i]); !added && is_written) {
      add_error(why_collision(*twin->second, *all[i]));
    } else if (rows[i].candidates[0] == nullptr) {
      add_error(fmt::format("the run {} lacks this series", evidence.candidates[0].run.name));
    } else {
      measure_row(rows[i], evidence, has_data, results.emplace_back(blank));
    }
    results.back().check.labels = std::move(identities[i]);
    results.back().check.subject = std::move(subjects[i]);
  }
  if (all.size() < budget.series)
    add_error(fmt::format("{} series, where the budget demands {}", all.size(), budget.series));
  return results;
}

}  // namespace inferbudget
