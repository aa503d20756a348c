#include "explain/traces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "explain/samples.hpp"
#include "stats/quantiles.hpp"

namespace inferbudget {
namespace {

const Profile* profile_of(const Series* series) {
  return series && series->source->profile ? &*series->source->profile : nullptr;
}

std::string gained(double ms) { return format_difference(ms, Kind::time); }

struct CostChange {
  Cost now;
  /// Unknown if the baseline's list is full and lacks it; `gain` is then the least that it can be.
  std::optional<Cost> before;
  double gain = 0;
};

std::vector<CostChange> by_gain(const std::vector<Cost>& now, const std::vector<Cost>& before) {
  std::vector<CostChange> changes;
  const bool is_complete = before.size() < Profile::kCosts;
  for (const Cost& cost : now) {
    const auto found = std::ranges::find(before, cost.name, &Cost::name);
    const auto old = found != before.end() ? std::optional(*found) : is_complete ? std::optional(Cost{}) : std::nullopt;
    changes.push_back({cost, old, cost.ms - (old ? old->ms : before.back().ms)});
  }
  std::ranges::stable_sort(changes, std::greater(), &CostChange::gain);
  return changes;
}

std::string gainers(std::string_view what, const std::vector<Cost>& now, const std::vector<Cost>& before,
                    double scale) {
  Strings named;
  for (const CostChange& change : by_gain(now, before)) {
    if (change.gain < scale / 10 || named.size() == 2) break;
    std::string text = shorten(change.now.name, 70) + " " + gained(change.gain);
    if (change.before && change.before->calls == 0) {
      text += " (new)";
    } else if (change.before && change.now.calls > 1.1 * change.before->calls) {
      text += fmt::format(" ({} → {} calls)", format_quantity(change.before->calls, Kind::count, 3),
                          format_quantity(change.now.calls, Kind::count, 3));
    }
    named.push_back(std::move(text));
  }
  return named.empty() ? "" : fmt::format("{} that gained most a step: {}", what, join(named));
}

double gain(const Contribution& part) { return part.value - part.baseline.value_or(part.value); }

/// The parts of the mean step, the one that grew most first.
std::vector<Contribution> parts_by_gain(const Profile& now, const Profile& before) {
  std::vector<Contribution> parts = contributions(now.split, before.split);
  std::ranges::stable_sort(parts, std::greater(), gain);
  return parts;
}

Strings changes_in_step(const Profile& now, const Profile& before, double loss_in_ms) {
  const std::vector<Contribution> parts = parts_by_gain(now, before);
  double total = 0;
  double step = 0;
  for (const Contribution& part : parts) std::tie(total, step) = std::pair(total + gain(part), step + part.value);
  const double scale = parts.empty() ? loss_in_ms : gain(parts[0]);
  if (scale <= step / 200) return {};
  Strings moved;
  for (const Contribution& part : parts) {
    if (std::abs(gain(part)) >= scale / 10 || part.name == Profile::kCompute)
      moved.push_back(part.name + " " + gained(gain(part)));
  }
  // Kernels matter where the device got busier, and host operations where it waits for them. Otherwise each only
  // mirrors the other, or trades time with its like.
  const auto moved_enough = [&](bool idle) {
    return std::ranges::any_of(
        parts, [&](const auto& part) { return (part.name == Profile::kIdle) == idle && gain(part) >= scale / 3; });
  };
  return {
      parts.empty() ? "" : fmt::format("the mean step is {}: {}", gained(total), join(moved)),
      moved_enough(false) ? gainers("kernels", now.kernels, before.kernels, scale) : "",
      moved_enough(true) || parts.empty() ? gainers("host operations", now.operations, before.operations, scale) : ""};
}

std::string dominant_event(const Profile& profile) {
  if (profile.total_ms <= 0 || profile.longest.value < profile.total_ms / 2) return "";
  return fmt::format("one {} of {} is {:.0f}% of the whole trace", profile.longest.name,
                     format_quantity(profile.longest.value, Kind::time, 3),
                     std::min(100.0, 100 * profile.longest.value / profile.total_ms));
}

/// Every rank leaves a collective together, so the one that spent the least time in it came last.
std::string late_ranks(const Run& run, bool allreduces_only) {
  struct Rank {
    std::string name;
    std::vector<double> durations;
    std::size_t times_last = 0;
    double others_waited = 0;
  };
  std::map<const Source*, std::string> names;
  for (const Series& series : run.series) {
    if (series.labels.contains("rank")) names[series.source.get()] = "rank " + series.labels.at("rank");
  }
  std::vector<Rank> ranks;
  for (const auto& source : run.sources) {
    if (!source->profile) continue;
    Rank rank{names.contains(source.get()) ? names[source.get()] : source->path, source->profile->allreduces};
    if (!allreduces_only) std::ranges::copy(source->profile->other_collectives, std::back_inserter(rank.durations));
    if (!rank.durations.empty()) ranks.push_back(std::move(rank));
  }
  const std::size_t count = ranks.empty() ? 0 : ranks[0].durations.size();
  if (ranks.size() < 2 || std::ranges::any_of(ranks, [&](const Rank& rank) { return rank.durations.size() != count; }))
    return "";
  double waited = 0;
  double spent = 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<double> durations;
    for (const Rank& rank : ranks) durations.push_back(rank.durations[i]);
    const auto shortest = std::ranges::min_element(durations);
    Rank& last = ranks[static_cast<std::size_t>(shortest - durations.begin())];
    ++last.times_last;
    last.others_waited += mean(durations) - *shortest;
    waited += mean(durations) - *shortest;
    spent += mean(durations);
  }
  std::ranges::stable_sort(ranks, std::greater(), &Rank::others_waited);
  Strings named;
  double explained = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(3, ranks.size() / 2) && ranks[i].others_waited >= waited / 10;
       ++i) {
    named.push_back(i == 0 ? fmt::format("{} (last to {} of {})", ranks[i].name, ranks[i].times_last,
                                         counted(count, allreduces_only ? "allreduce" : "collective"))
                           : fmt::format("{} (last to {})", ranks[i].name, ranks[i].times_last));
    explained += ranks[i].others_waited;
  }
  return waited < spent / 10 || explained < 0.7 * waited ? "" : "the others wait for " + join(named, " and ");
}

std::vector<Contribution> top_costs(const std::vector<Cost>& now, const std::vector<Cost>* before) {
  std::vector<Contribution> top;
  for (const CostChange& change : by_gain(now, before != nullptr ? *before : std::vector<Cost>())) {
    if (top.size() == 5) break;
    top.push_back({change.now.name, change.now.ms,
                   before != nullptr && change.before ? std::optional(change.before->ms) : std::nullopt});
  }
  return top;
}

}  // namespace

const std::string& Stragglers::describe(const Source& source, bool allreduces_only) {
  const auto has_it = [&](const Run& run) {
    return std::ranges::any_of(run.sources, [&](const auto& one) { return one.get() == &source; });
  };
  const auto found = runs_.size() == 1 ? runs_.begin() : std::ranges::find_if(runs_, has_it);
  const Run& run = found != runs_.end() ? *found : runs_.front();
  const auto [entry, added] = found_.try_emplace({&run, allreduces_only});
  if (added) entry->second = late_ranks(run, allreduces_only);
  return entry->second;
}

decltype(Check::breakdowns) trace_breakdowns(const Check& check) {
  const Profile& now = *profile_of(check.series);
  const Profile* const before = profile_of(check.baseline_series);
  decltype(Check::breakdowns) all{
      {"The mean step", contributions(now.split, before != nullptr ? before->split : std::vector<Part>())},
      {"Kernels, a step", top_costs(now.kernels, before != nullptr ? &before->kernels : nullptr)},
      {"Host operations, a step", top_costs(now.operations, before != nullptr ? &before->operations : nullptr)}};
  std::erase_if(all, [](const auto& breakdown) { return breakdown.second.empty(); });
  return all;
}

Strings trace_causes(const Check& check, Stragglers& stragglers) {
  const Profile& now = *profile_of(check.series);
  const Profile* const before = profile_of(check.baseline_series);
  const bool is_wait = check.metric.role() == Role::allreduce_wait || check.metric.role() == Role::collective_wait;
  const double loss = check.value.value_or(0) - check.baseline.value_or(0);
  Strings causes =
      before != nullptr && loss > 0 ? changes_in_step(now, *before, check.kind == Kind::time ? loss : 0) : Strings();
  const bool step_waits_longer =
      !causes.empty() && !now.split.empty() && parts_by_gain(now, *before)[0].name == Profile::kExposed;
  if (check.series && (is_wait || step_waits_longer)) {
    causes.insert(causes.begin(),
                  stragglers.describe(*check.series->source, check.metric.role() == Role::allreduce_wait));
  }
  // One long event cannot move a median.
  if (check.stat != Stat::median || check.samples <= 2) causes.insert(causes.begin(), dominant_event(now));
  return causes;
}

}  // namespace inferbudget
