#include "gate/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.hpp"
#include "collect/digest.hpp"
#include "gate/agreement.hpp"
#include "gate/identity.hpp"

namespace inferbudget {
namespace {

void compare_series(Series& series, const Series& reference, const Budget& budget, std::size_t threads) {
  const Pairs pairs(*series.outputs, *reference.outputs);
  if (!pairs.missing.empty()) {
    throw Error("{} of {} has no partner here, first {}", counted(pairs.missing.size(), "output"),
                reference.source->path, shorten(pairs.missing[0], 100));
  }
  Agreement agreement = agreement_of(pairs, budget.query, threads);
  if (agreement.findings.empty() &&
      std::ranges::all_of(pairs.pairs, [](const Pairs::Pair& pair) { return pair.own->is_blank; }))
    throw Error("every output is null or empty, here and in {}", reference.source->path);
  series.findings = std::move(agreement.findings);
  series.nonfinite = std::erase_if(agreement.samples, [](double sample) { return !std::isfinite(sample); });
  if (agreement.samples.empty() && series.nonfinite == 0) throw Error("the outputs have no numbers to compare");
  Query query = budget.query;
  query.stats = {budget.stat_or_default()};
  if (!agreement.samples.empty()) digest(agreement.samples, query, threads, series);
}

/// The best agreement between neighbouring baseline runs, if each pair breaks the budget.
std::optional<double> disagreement_of(const SeriesList& newest_first, const Budget& budget, std::size_t threads) {
  const Check limits{.max = budget.max.transform([](Quantity limit) { return limit.value; }),
                     .min = budget.min.transform([](Quantity limit) { return limit.value; })};
  std::optional<double> best;
  for (const auto& [newer, older] : newest_first | std::views::pairwise) {
    Series between = *newer;
    try {
      compare_series(between, *older, budget, threads);
    } catch (const Error&) {
      return std::nullopt;  // They answer other questions, which says nothing of chance.
    }
    const auto value = between.value(budget.stat_or_default());
    if (!limits.limit_broken_by(value)) return std::nullopt;
    best = !best ? value : budget.min ? std::max(best, value) : std::min(best, value);
  }
  return best;
}

void compare_budget(const Budget& budget, const Evidence& evidence, Run& run, std::size_t threads) {
  const SeriesList own = Catalogue(run).select(budget);
  const std::string& path = budget.query.pairing.reference;
  const std::span<const Run> others =
      path.empty() ? std::span(evidence.baselines) : std::span(&evidence.references.at(path), 1);
  // Recorded runs are of different commits, so one change between them is no sign of chance.
  const std::size_t wanted = evidence.baselines_are_named ? 2 : 3;
  Budget anywhere = budget;
  if (!path.empty()) anywhere.query.scope.from.clear();
  std::string unpaired;
  std::vector<SeriesList> partners(own.size());
  for (const Run& other : others | std::views::reverse | std::views::take(wanted)) {
    const SeriesList theirs = Catalogue(other).select(anywhere);
    const SeriesList matched = match(own, theirs, budget.query.by);
    // The gate itself notices a series that only the baseline has.
    for (const Series* series : path.empty() ? SeriesList() : theirs) {
      if (!std::ranges::contains(matched, series)) unpaired = series->source->path;
    }
    for (const auto& [list, series] : std::views::zip(partners, matched)) {
      if (series != nullptr) list.push_back(series);
    }
  }
  for (const auto& [found, list] : std::views::zip(own, partners)) {
    Series& series = run.series[static_cast<std::size_t>(found - run.series.data())];
    if (!series.is_comparison() || !series.problem.empty()) continue;
    series.lacks_reference = list.empty() && path.empty();
    if (series.lacks_reference) continue;
    try {
      if (list.empty()) throw Error("the reference {} has no such outputs", path);
      if (!unpaired.empty()) throw Error("{} has outputs with no partner here", unpaired);
      if (!list[0]->outputs)
        throw Error("{} cannot serve: {}", list[0]->source->path,
                    list[0]->problem.empty() ? "it has no outputs" : list[0]->problem);
      compare_series(series, *list[0], budget, threads);
      if (list.size() == wanted && !series.findings.empty() && std::ranges::all_of(list, &Series::is_comparison))
        series.among_baselines = disagreement_of(list, budget, threads);
    } catch (const Error& error) {
      series.mismatch = error.what();
    }
  }
}

}  // namespace

void compare_outputs(const BudgetFile& budgets, const Evidence& evidence, Run& run, std::size_t threads) {
  for (const Budget& budget : budgets.budgets) {
    if (budget.query.metric.compares_outputs()) compare_budget(budget, evidence, run, threads);
  }
}

void judge_determinism(Check& check, Strings& reasons) {
  if (check.series == nullptr || !check.series->among_baselines || !check.value) return;
  const double among = *check.series->among_baselines;
  reasons.push_back(fmt::format("the run is not deterministic: between the baseline's own runs it is {}",
                                format_quantity(among, check.kind)));
  const double perfect = check.better == Better::higher ? 1 : 0;
  if (std::abs(*check.value - perfect) <= 3 * std::abs(among - perfect)) check.outcome = Outcome::inconclusive;
}

double sampling_error(const Series& own, const Series& baseline) {
  // Fewer changed answers than this could never show a loss.
  constexpr double kFewestChanges = 5;
  if (own.outputs && baseline.outputs) {
    const Pairs pairs(*own.outputs, *baseline.outputs);
    double changes = 0;
    for (const Pairs::Pair& pair : pairs.pairs) {
      for (const auto& [now, before] : std::views::zip(pair.own->numbers, pair.reference->numbers))
        changes += std::pow(now - before, 2);
    }
    const auto is_answer = [](const Output& output) {
      return std::ranges::all_of(output.numbers, [](double x) { return x == 0 || x == 1; });
    };
    if (pairs.missing.empty() && pairs.pairs.size() == own.count && own.count == baseline.count &&
        std::ranges::all_of(*own.outputs, is_answer))
      return std::sqrt(std::max(changes, kFewestChanges)) / static_cast<double>(own.count);
  }
  const auto variance = [](const Series& series) {
    return series.count == 0 ? 0
                             : std::pow(series.value(Stat::stddev).value_or(0), 2) / static_cast<double>(series.count);
  };
  return std::sqrt(variance(own) + variance(baseline));
}

}  // namespace inferbudget
