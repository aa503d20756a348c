#include "explain/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace inferbudget {

std::vector<Contribution> contributions(const std::vector<Part>& parts, const std::vector<Part>& before) {
  std::vector<Contribution> all;
  for (const Part& part : parts) {
    const auto old = std::ranges::find(before, part.name, &Part::name);
    all.push_back(
        {part.name, part.value, before.empty() ? std::nullopt : std::optional(old != before.end() ? old->value : 0)});
  }
  return all;
}

decltype(Check::breakdowns) stage_breakdowns(const Check& check) {
  if (!check.series || check.series->stages.empty()) return {};
  return {{"Stages (mean)", contributions(check.series->stages, check.baseline_series ? check.baseline_series->stages
                                                                                      : std::vector<Part>())}};
}

std::string moved_stage(const Check& check) {
  if (check.breakdowns.empty() || check.series == nullptr) return "";
  std::vector<Contribution> stages = check.breakdowns[0].second;
  const auto gain = [](const Contribution& stage) { return stage.value - stage.baseline.value_or(0); };
  std::ranges::sort(stages, std::greater(), gain);
  const double total = std::accumulate(stages.begin(), stages.end(), 0.0,
                                       [&](double sum, const auto& stage) { return sum + gain(stage); });
  // Stages are compared by their means, which say nothing if the mean did not move with the statistic.
  const double change = check.value.value_or(0) - check.baseline.value_or(0);
  if (total <= 0 || (stages[0].baseline && (change <= 0 || total < change / 20))) return "";
  const auto percent = [&](double part) { return std::min(100.0, 100 * part / total); };
  if (!stages[0].baseline) {
    return gain(stages[0]) < total / 2
               ? ""
               : fmt::format("{} is {:.0f}% of it, at {}", stages[0].name, percent(gain(stages[0])),
                             format_quantity(stages[0].value, check.series->kind));
  }
  const auto moved = [&](const Contribution& stage) {
    return stage.name + " " + format_difference(gain(stage), check.series->kind);
  };
  if (gain(stages[0]) >= 0.7 * total)
    return fmt::format("{} explains {:.0f}%", moved(stages[0]), percent(gain(stages[0])));
  const double two = gain(stages[0]) + gain(stages[1]);
  return two < 0.7 * total ? ""
                           : fmt::format("{} and {} explain {:.0f}%", moved(stages[0]), moved(stages[1]), percent(two));
}

std::string moved_quantiles(const Check& check) {
  if (!check.series || !check.baseline_series || std::min(check.series->count, check.baseline_series->count) < 20)
    return "";
  const double sign = check.better == Better::higher ? -1 : 1;
  const auto loss_at = [&](Stat stat) {
    const double before = check.baseline_series->value(stat).value_or(0);
    return before > 0 ? sign * (check.series->value(stat).value_or(before) / before - 1) : 0;
  };
  const Stat near_tail = Stat::at(sign > 0 ? 95 : 5);
  const double percent = check.stat.percent().value_or(50);
  const Stat tail = percent > 95 || percent < 5 ? check.stat : near_tail;
  const std::string figures = fmt::format("median {}, {} {}", format_change(sign * loss_at(Stat::median)), tail.name(),
                                          format_change(sign * loss_at(tail)));
  const double loss = sign * check.change.value_or(0);
  if (loss <= 0) return "";
  // As ratios, so that a rate that halves and a time that doubles are alike.
  const auto ratio_at = [&](Stat stat) { return sign * std::log1p(sign * loss_at(stat)); };
  if (loss_at(tail) >= loss / 2 && ratio_at(Stat::median) < ratio_at(tail) / 4)
    return (loss_at(Stat::median) > 0.05 ? "the tail got worse most: " : "only the tail got worse: ") + figures;
  const bool all_moved = std::min({loss_at(Stat::at(10)), loss_at(Stat::median), loss_at(Stat::at(90))}) >= loss / 2;
  return all_moved ? "the whole distribution moved: " + figures : "";
}

std::string memory_course(const Check& check) {
  if (!check.series || !check.series->blocks.contains(check.stat)) return "";
  const std::vector<double>& blocks = check.series->blocks.at(check.stat);
  std::vector<double> rises;
  for (std::size_t i = 1; i < blocks.size(); ++i) rises.push_back(blocks[i] - blocks[i - 1]);
  const double growth = blocks.back() - blocks.front();
  const double excess = check.value.value_or(0) - check.baseline.value_or(check.max.value_or(0));
  const auto steepest = std::ranges::max_element(rises);
  const auto count = static_cast<double>(check.series->count);
  const double block_size = count / static_cast<double>(blocks.size());
  const auto size = [](double value) { return format_quantity(value, Kind::memory, 3); };
  if (growth > excess / 3 && rises.size() >= 3 && std::ranges::min(rises) >= 0 && *steepest <= growth / 2 &&
      growth > 0) {
    return fmt::format("grows steadily, by {} a {}, like a leak", size(growth / (count - block_size)),
                       check.series->source->profile ? "step" : "request");
  }
  if (growth > excess / 3 && growth > 0 && *steepest >= 0.8 * growth) {
    const auto block = static_cast<double>(steepest - rises.begin() + 1);
    return fmt::format("steps up by {} between samples {:.0f} and {:.0f}", size(*steepest), block * block_size,
                       (block + 1) * block_size);
  }
  if (!check.baseline || excess <= 0 || std::ranges::min(blocks) - *check.baseline < 0.8 * excess) return "";
  return fmt::format("a step up: {} higher from the start, with no growth in the run", size(excess));
}

}  // namespace inferbudget
