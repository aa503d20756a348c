#include "stats/levels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "stats/distributions.hpp"
#include "stats/quantiles.hpp"

namespace inferbudget {
namespace {

using Indexes = std::vector<std::size_t>;

constexpr std::size_t kFewestRuns = 5;
/// A step is at least this many deviations high. Anything lower is a machine wandering, which is noise.
constexpr double kLowestStep = 3.3;

/// What a change point must save in squared error. The scale comes from neighbouring runs, which steps barely touch.
double price_of_a_change(std::span<const double> history) {
  std::vector<double> jumps;
  for (std::size_t i = 1; i < history.size(); ++i) jumps.push_back(std::abs(history[i] - history[i - 1]));
  std::ranges::sort(jumps);
  const double usual = jumps[(jumps.size() - 1) * 3 / 5];
  const double largest = jumps.back();
  std::erase_if(jumps, [&](double jump) { return jump > 4 * usual; });
  const auto count = static_cast<double>(jumps.size());
  const double scale = std::sqrt(std::inner_product(jumps.begin(), jumps.end(), jumps.begin(), 0.0) / count / 2);
  return std::pow(std::max(1.3 * student_threshold(0.001, count * 2 / 3) * scale, largest * 1e-5), 2);
}

Segment segment_of(std::span<const double> history, Indexes runs) {
  std::vector<double> values;
  for (const std::size_t run : runs) values.push_back(history[run]);
  return {std::move(runs), mean(values)};
}

/// The split of `runs` with the least squared error plus `price` a segment (optimal partitioning, pruned as PELT).
std::vector<Segment> partition(std::span<const double> history, const Indexes& runs, double price) {
  std::vector<double> sums{0};
  std::vector<double> squares{0};
  for (const std::size_t run : runs) {
    const double value = history[run] - history.back();
    sums.push_back(sums.back() + value);
    squares.push_back(squares.back() + value * value);
  }
  std::vector<double> best(runs.size() + 1, std::numeric_limits<double>::infinity());
  best[0] = 0;
  Indexes begins(runs.size() + 1);
  Indexes candidates{0};
  for (std::size_t end = 1; end <= runs.size(); ++end) {
    const auto cost = [&](std::size_t begin) {
      const double sum = sums[end] - sums[begin];
      return best[begin] + squares[end] - squares[begin] - sum * sum / static_cast<double>(end - begin);
    };
    begins[end] = *std::ranges::min_element(candidates, {}, cost);
    best[end] = cost(begins[end]) + price;
    std::erase_if(candidates, [&](std::size_t begin) { return cost(begin) > best[end]; });
    // A long, flat history would keep every run as a candidate. The oldest and the recent ones are enough.
    if (candidates.size() > 200) candidates.erase(candidates.begin() + 20, candidates.begin() + 100);
    candidates.push_back(end);
  }
  std::vector<Segment> segments;
  for (std::size_t end = runs.size(); end > 0; end = begins[end]) {
    const auto part = std::span(runs).subspan(begins[end], end - begins[end]);
    segments.push_back(segment_of(history, {part.begin(), part.end()}));
  }
  std::ranges::reverse(segments);
  return segments;
}

Levels measure(std::span<const double> history, std::vector<Segment> segments) {
  Levels levels{std::move(segments), std::vector<double>(history.size())};
  for (const Segment& segment : levels.segments) {
    levels.freedom += static_cast<double>(segment.runs.size() - 1);
    for (const std::size_t run : segment.runs) {
      levels.residuals[run] = history[run] - segment.mean;
      levels.squared_error += levels.residuals[run] * levels.residuals[run];
    }
  }
  return levels;
}

/// Joins neighbouring segments, the closest first, until every step stands clear of the noise.
Levels drop_low_steps(std::span<const double> history, std::vector<Segment> segments) {
  while (true) {
    Levels levels = measure(history, segments);
    const auto height = [&](std::size_t i) { return std::abs(segments[i].mean - segments[i - 1].mean); };
    std::size_t lowest = 1;
    for (std::size_t i = 2; i < segments.size(); ++i) lowest = height(i) < height(lowest) ? i : lowest;
    if (segments.size() == 1 || height(lowest) > kLowestStep * levels.deviation()) return levels;
    Indexes runs = segments[lowest - 1].runs;
    runs.insert(runs.end(), segments[lowest].runs.begin(), segments[lowest].runs.end());
    segments[lowest - 1] = segment_of(history, runs);
    segments.erase(segments.begin() + static_cast<std::ptrdiff_t>(lowest));
  }
}

/// A machine that keeps switching between a fast and a slow mode is noisy: its history has no steps.
bool keeps_switching(const std::vector<Segment>& segments, std::size_t runs) {
  std::size_t turns = 0;
  for (std::size_t i = 2; i < segments.size(); ++i) {
    turns += (segments[i].mean > segments[i - 1].mean) != (segments[i - 1].mean > segments[i - 2].mean) ? 1 : 0;
  }
  return turns > 1 + runs / 20;
}

}  // namespace

double Levels::deviation() const { return freedom > 0 ? std::sqrt(squared_error / freedom) : 0; }

Levels find_levels(std::span<const double> history) {
  Indexes all(history.size());
  std::iota(all.begin(), all.end(), 0);
  const auto flat = [&] { return measure(history, {segment_of(history, all)}); };
  if (history.size() < kFewestRuns) return flat();

  const double price = price_of_a_change(history);
  Indexes kept;
  for (const Segment& segment : partition(history, all, price)) {
    if (segment.runs.size() > 1) kept.insert(kept.end(), segment.runs.begin(), segment.runs.end());
  }
  const bool outliers_are_common = all.size() - kept.size() > 1 + (all.size() + 5) / 15;
  if (outliers_are_common) return flat();
  std::vector<Segment> segments = partition(history, kept, price);
  return keeps_switching(segments, all.size()) ? flat() : drop_low_steps(history, std::move(segments));
}

}  // namespace inferbudget
