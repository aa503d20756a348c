#include "gate/trend.hpp"

#include "gate/identity.hpp"
#include "gate/noise.hpp"
#include "stats/course.hpp"
#include "stats/levels.hpp"

namespace inferbudget {
namespace {

void add_levels(Trend& trend) {
  std::vector<double> values;
  for (const Trend::Point& point : trend.points) values.push_back(point.value);
  const Scale scale(values, values.back(), Better::lower);
  const std::vector<double> costs = scale.costs(values);
  // Change points need runs on both sides, so the newest runs are read as the gate reads them.
  const Course course = course_of(costs, scale.is_logarithmic ? 0.025 : 0);
  const std::size_t stepped = course.has_stepped ? course.span : course.newest_left ? 1 : 0;
  const std::size_t older = costs.size() - stepped;
  const Levels levels = find_levels(std::span(costs).first(older));
  const auto add = [&, band = 2 * levels.deviation()](std::size_t first, std::size_t last, double cost) {
    trend.levels.push_back({first, last, scale.value(cost), scale.value(cost - band), scale.value(cost + band)});
  };
  for (const Segment& segment : levels.segments) add(segment.runs.front(), segment.runs.back(), segment.mean);
  if (stepped > 0) add(older, costs.size() - 1, course.has_stepped ? course.level : costs.back());
}

}  // namespace

std::vector<Trend> trends_of(const BudgetFile& budgets, const std::vector<Run>& runs) {
  std::vector<Trend> all;
  const std::vector<Catalogue> catalogues(std::from_range, runs);
  for (const Budget& budget : budgets.budgets) {
    if (!budget.implied_because.empty() || runs.empty()) continue;
    const SeriesList newest = catalogues.back().select(budget);
    const Strings subjects = subjects_of(identify(newest), budget.query.by);
    std::vector<Trend> trends;
    std::vector<Stat> stats;
    for (std::size_t i = 0; i < newest.size(); ++i) {
      Stat stat = stats.emplace_back(budget.stat_for(*newest[i]));
      Trend& trend =
          trends.emplace_back(Trend{budget.title(stat) + (subjects[i].empty() ? "" : " (" + subjects[i] + ")")});
      trend.kind = stat == Stat::count ? Kind::count : newest[i]->kind;
      trend.better = budget.better ? budget.better : budget.query.metric.better(trend.kind);
      trend.max = budget.max.transform([](Quantity limit) { return limit.value; });
      trend.min = budget.min.transform([](Quantity limit) { return limit.value; });
    }
    for (const Catalogue& catalogue : catalogues) {
      const SeriesList matched = match(newest, catalogue.select(budget), budget.query.by);
      for (std::size_t i = 0; i < newest.size(); ++i) {
        if (const auto value = matched[i] != nullptr ? matched[i]->value(stats[i]) : std::nullopt)
          trends[i].points.push_back({catalogue.run.name, *value});
      }
    }
    for (Trend& trend : trends) {
      if (trend.points.empty()) continue;
      add_levels(trend);
      all.push_back(std::move(trend));
    }
  }
  return all;
}

}  // namespace inferbudget
