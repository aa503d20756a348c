#include "stats/course.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "stats/quantiles.hpp"

namespace inferbudget {
namespace {

/// A median of so many neighbours follows a step and ignores a spike.
constexpr std::size_t kNeighbours = 7;
constexpr std::size_t kLevelRuns = 9;
constexpr double kSpikeDeviations = 6;
constexpr double kStepDeviations = 3;

/// Where nine merges in ten move a series the same way, that is no noise: older runs are moved up to today.
std::vector<double> without_creep(std::span<const double> history) {
  std::vector<double> values(std::from_range, history);
  if (history.size() < kNeighbours) return values;
  const auto steps = history | std::views::pairwise_transform([](double a, double b) { return b - a; }) |
                     std::ranges::to<std::vector>();
  const double creep = median(steps);
  const auto alike = std::ranges::count_if(steps, [&](double step) { return step * creep > 0; });
  if (10 * alike < 9 * std::ssize(steps)) return values;
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += creep * static_cast<double>(values.size() - 1 - i);
  return values;
}

}  // namespace

Spread spread_of(std::span<const double> residuals, std::size_t window) {
  auto sizes =
      residuals | std::views::transform([](double one) { return std::abs(one); }) | std::ranges::to<std::vector>();
  std::ranges::sort(sizes);
  // Two thirds of normal noise lie within one deviation.
  const double rough = sizes[(sizes.size() - 1) * 2 / 3];
  std::erase_if(sizes, [&](double size) { return size > kSpikeDeviations * rough; });
  const double freedom = static_cast<double>(sizes.size()) * (1 - 1 / static_cast<double>(window));
  return {std::sqrt(std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0) / std::max(freedom, 1.0)),
          sizes.size()};
}

Course course_of(std::span<const double> history, double least_step) {
  const std::vector<double> values = without_creep(history);
  const std::size_t window = std::min(kNeighbours, values.size());
  Course course;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t begin = std::min(i - std::min(i, window / 2), values.size() - window);
    course.residuals.push_back(values[i] - median(std::span(values).subspan(begin, window)));
  }
  course.spread = spread_of(course.residuals, window);

  const double step = std::max(kStepDeviations * course.spread.deviation, least_step);
  auto newest = std::span(values).last(std::min(kLevelRuns, values.size()));
  while (true) {
    course.level = median(newest);
    const double side = newest.back() > course.level ? 1 : -1;
    const auto has_left = [&](double value) { return side * (value - course.level) > step; };
    const auto left = static_cast<std::size_t>(
        std::ranges::distance(newest | std::views::reverse | std::views::take_while(has_left)));
    course.newest_left = left == 1;
    if (left < 2) break;
    course.has_stepped = true;
    newest = newest.last(left);
  }
  std::vector<double> level(std::from_range, newest);
  std::erase_if(level, [&](double value) { return std::abs(value - course.level) > step; });
  if (!level.empty()) course.level = mean(level);
  course.span = newest.size();
  course.runs = std::max(level.size(), 1UZ);
  return course;
}

}  // namespace inferbudget
