#include "gate/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

namespace inferbudget {

Strings doubts_about(const Measured& measured) {
  const Check& check = measured.check;
  if (!measured.comparison || !check.value || !measured.budget->max_regression) return {};
  const Comparison& comparison = *measured.comparison;
  Strings doubts = measured.doubts;
  if (const auto before = comparison.before_creep) {
    doubts.push_back(fmt::format("small losses have added up to {} over the last {} runs, from {}",
                                 format_difference(*check.value - *before, check.kind), comparison.creep_runs,
                                 format_quantity(*before, check.kind)));
  }
  if (const auto level = comparison.level_left;
      level && exceeds(*measured.budget->max_regression, check.better.value_or(Better::lower), *check.value, *level)) {
    doubts.push_back(fmt::format("it holds only against the newest baseline run, which left the level of {}",
                                 format_quantity(*level, check.kind)));
  }
  return doubts;
}

bool is_blind(const Comparison& comparison, double margin) {
  const double doubling = comparison.scale.is_logarithmic
                              ? std::numbers::ln2
                              : std::abs(comparison.baseline) / (comparison.scale.sign > 0 ? 1 : 2);
  return margin > doubling && margin > comparison.tolerance;
}

std::string worse_tail(const SeriesList& candidates, const SeriesList& baselines, const Check& check,
                       const Tolerance& tolerance) {
  constexpr double kClearlyWorse = 1.5;
  constexpr double kFewestBeyond = 3;
  const bool is_lower = check.better != Better::higher;
  if (std::abs(check.stat.percent().value_or(0) - 50) > 25) return "";
  const auto recent = std::span(baselines).last(std::min(baselines.size(), 10UZ));
  // The best of the candidate's runs against the worst of the baseline's.
  const auto ends = [&](Stat stat) {
    const auto value = std::views::transform([&](const Series* series) { return series->value(stat).value_or(0); });
    const auto now = std::ranges::minmax(candidates | value);
    const auto before = std::ranges::minmax(recent | value);
    return is_lower ? std::pair(now.min, before.max) : std::pair(now.max, before.min);
  };
  // Slow samples that leave the mean time alone are too few or too small to matter.
  if (const auto [now, before] = ends(Stat::mean); is_lower && !exceeds(tolerance, Better::lower, now, before))
    return "";
  for (const double percent : {90.0, 95.0, 99.0, 99.9}) {
    if (static_cast<double>(candidates[0]->count) * (100 - percent) / 100 < kFewestBeyond) break;
    const Stat tail = Stat::at(is_lower ? percent : std::round(1000 - 10 * percent) / 10);
    const auto [now, before] = ends(tail);
    if (std::min(now, before) > 0 && (is_lower ? now / before : before / now) > kClearlyWorse) {
      return fmt::format("the tail got worse: {0} went from {1} to {2}; a budget with stat: {0} would hold it",
                         tail.name(), format_quantity(before, check.kind), format_quantity(now, check.kind));
    }
  }
  return "";
}

}  // namespace inferbudget
