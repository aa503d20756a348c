#include "gate/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "stats/levels.hpp"
#include "stats/quantiles.hpp"
#include "stats/student.hpp"

namespace inferbudget {
namespace {

/// The level is the mean of at most this many of the newest runs, and the noise comes from at most that many.
constexpr std::size_t kLevelRuns = 10;
constexpr std::size_t kNoiseRuns = 30;
/// Runs differ by more than the blocks within one run do.
constexpr double kDriftToRuns = 1.5;

double size_of(std::span<const double> values) { return static_cast<double>(values.size()); }

template <typename Item>
std::span<const Item> last(const std::vector<Item>& items, std::size_t count) {
  return std::span(items).last(std::min(count, items.size()));
}

std::vector<double> differences_of(const std::vector<double>& candidates, const std::vector<double>& baselines,
                                   const Scale& scale) {
  std::vector<double> differences = scale.costs(candidates);
  for (std::size_t i = 0; i < differences.size(); ++i) differences[i] -= scale.cost(baselines[i]);
  return differences;
}

void compare_pairs(const Observations& seen, Comparison& result) {
  const std::vector<double> differences = differences_of(seen.candidates, seen.baselines, result.scale);
  result.basis = Comparison::Basis::runs;
  result.distance = mean(differences);
  result.baseline =
      result.distance == 0 ? seen.value : result.scale.value(result.scale.cost(seen.value) - result.distance);
  result.freedom = size_of(differences) - 1;
  result.error = std::sqrt(squared_error(differences) / result.freedom / size_of(differences));
  result.deviation = result.error * std::sqrt(size_of(differences) / 2);
  for (const double difference : differences) result.residuals.push_back(difference - result.distance);
}

void use_drift(const Observations& seen, Comparison& result) {
  double squares = 0;
  for (const std::vector<double>* blocks : {&seen.candidate_blocks, &seen.baseline_blocks}) {
    if (blocks->empty() || (result.scale.is_logarithmic && std::ranges::min(*blocks) <= 0)) continue;
    squares += squared_error(result.scale.costs(*blocks));
    result.freedom += size_of(*blocks) - 1;
  }
  if (result.freedom == 0) return;
  // A course that both runs take alike, such as a sweep in order, is the benchmark's and no drift.
  if (const std::size_t blocks = seen.candidate_blocks.size();
      blocks >= 4 && blocks == seen.baseline_blocks.size() &&
      result.freedom == 2 * (size_of(seen.candidate_blocks) - 1)) {
    const double unshared = squared_error(differences_of(seen.candidate_blocks, seen.baseline_blocks, result.scale));
    if (unshared < squares / 20) std::tie(squares, result.freedom) = std::pair(unshared / 2, result.freedom / 2);
  }
  result.basis = Comparison::Basis::drift;
  result.deviation = kDriftToRuns * std::sqrt(squares / result.freedom);
}

/// Looks back to the last jump that a single merge would have been failed for.
void find_creep(const Observations& seen, const std::vector<double>& costs, Comparison& result) {
  constexpr std::size_t kEnd = 3;
  std::size_t begin = costs.size() - 1;
  const auto jumps = [&](std::size_t i) {
    return std::abs(costs[i] - costs[i - 1]) > 4 * result.deviation &&
           std::abs(seen.baselines[i] - seen.baselines[i - 1]) > seen.tolerance.around(seen.baselines[i - 1]);
  };
  while (begin > 0 && !jumps(begin)) --begin;
  const auto stretch = std::span(costs).subspan(begin);
  if (stretch.size() < 2 * kEnd) return;
  std::vector<double> steps;
  for (std::size_t i = 1; i < stretch.size(); ++i) steps.push_back(stretch[i] - stretch[i - 1]);
  const std::size_t ends = std::clamp(stretch.size() / 4, kEnd, kLevelRuns);
  const double then = median(stretch.first(ends));
  const double now = std::min(median(stretch.last(kEnd)), result.scale.cost(seen.value));
  const double jitter = std::sqrt(squared_error(steps) / size_of(steps) / 2);
  if (now - then > 5 * jitter &&
      exceeds(seen.tolerance, seen.better, result.scale.value(now), result.scale.value(then))) {
    result.before_creep = result.scale.value(then);
    result.creep_runs = stretch.size();
  }
}

void compare_with_history(const Observations& seen, Comparison& result) {
  const std::vector<double> all = result.scale.costs(seen.baselines);
  const auto costs = last(all, kNoiseRuns);
  const Levels levels = find_levels(costs);
  std::vector<double> current;
  for (const std::size_t run : last(levels.segments.back().runs, kLevelRuns)) current.push_back(costs[run]);
  const auto runs = last(seen.baseline_runs, kNoiseRuns);
  result.residuals.resize(runs.back() + 1);
  for (std::size_t i = 0; i < runs.size(); ++i) result.residuals[runs[i]] = levels.residuals[i];

  result.freedom = levels.freedom + size_of(seen.candidates) - 1;
  if (result.freedom > 0) {
    // Reruns in one job share a machine, so they may add to the noise of a history but not take from it.
    const double pooled =
        std::sqrt((levels.squared_error + squared_error(result.scale.costs(seen.candidates))) / result.freedom);
    result.basis = Comparison::Basis::runs;
    result.deviation = levels.freedom >= 2 ? std::max(pooled, levels.deviation()) : pooled;
  } else {
    use_drift(seen, result);
  }
  // Among many checks, chance alone fakes a step or an outlier in a few, and their noise then looks too small.
  const double removed = size_of(costs) - 1 - levels.freedom;
  result.freedom = std::max(result.freedom - 3 * removed, std::min(result.freedom, 3.0));

  // One run that left the level is a wild one, unless the candidate confirms it.
  const double candidate = result.scale.cost(seen.value);
  const double level = mean(current);
  const bool newest_left = levels.segments.back().runs.back() + 1 != costs.size() && costs.back() > level;
  if (newest_left && candidate > (level + costs.back()) / 2) {
    current = {costs.back()};
    result.follows_newest = true;
  }
  result.baseline =
      current.size() == 1 && costs.back() == current[0] ? seen.baselines.back() : result.scale.value(mean(current));
  result.distance = candidate - mean(current);
  const double of_median = seen.candidates.size() < 3 ? 1 : std::numbers::pi / 2;
  result.error = result.deviation * std::sqrt(of_median / size_of(seen.candidates) + 1 / size_of(current));
  find_creep(seen, all, result);
}

}  // namespace

Scale::Scale(std::span<const double> values, double reference, Better better)
    : origin(reference),
      sign(better == Better::lower ? 1 : -1),
      is_logarithmic(reference > 0 && std::ranges::all_of(values, [](double value) { return value > 0; })) {}

double Scale::cost(double value) const { return sign * (is_logarithmic ? std::log(value / origin) : value - origin); }
double Scale::value(double cost) const {
  return is_logarithmic ? origin * std::exp(sign * cost) : origin + sign * cost;
}

std::vector<double> Scale::costs(std::span<const double> values) const {
  std::vector<double> out;
  for (const double one : values) out.push_back(cost(one));
  return out;
}

double Comparison::margin(double probability) const {
  return error > 0 ? student_threshold(probability, freedom) * error : 0;
}

std::size_t Comparison::runs_to_decide(double probability) const {
  constexpr double kFourInFive = 0.84;
  std::size_t runs = 3;
  for (; runs < 1000; runs += 1 + runs / 20) {
    const auto count = static_cast<double>(runs);
    if ((student_threshold(probability, 2 * count - 2) + kFourInFive) * deviation * std::sqrt(2 / count) < distance)
      break;
  }
  return runs;
}

Comparison compare(const Observations& seen) {
  std::vector<double> all = seen.baselines;
  all.insert(all.end(), seen.candidates.begin(), seen.candidates.end());
  Comparison result{Scale(all, seen.baselines.back(), seen.better)};
  const bool in_pairs = seen.paired && seen.candidates.size() > 1 && seen.candidates.size() == seen.baselines.size();
  in_pairs ? compare_pairs(seen, result) : compare_with_history(seen, result);
  return result;
}

bool exceeds(const Tolerance& tolerance, Better better, double value, double baseline) {
  const double worse_by = better == Better::lower ? value - baseline : baseline - value;
  return worse_by > tolerance.around(baseline) + 1e-12 * std::abs(baseline);
}

double effective_tests(const std::vector<const Comparison*>& comparisons) {
  // The sum of all squared correlations is that of the runs' Gram matrix, which is small however many checks there are.
  std::size_t runs = 0;
  for (const Comparison* one : comparisons) runs = std::max(runs, one->residuals.size());
  std::vector<double> gram(runs * runs);
  double correlated = 0;
  double others = 0;
  double freedom = 0;
  for (const Comparison* one : comparisons) {
    const std::vector<double>& residuals = one->residuals;
    const double norm = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
    if (one->error > 0) ++(norm > 0 ? correlated : others);
    if (norm == 0) continue;
    const auto moved =
        static_cast<double>(residuals.size() - static_cast<std::size_t>(std::ranges::count(residuals, 0.0)));
    freedom = freedom == 0 ? moved - 1 : std::min(freedom, moved - 1);
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      for (std::size_t j = 0; j < residuals.size(); ++j) gram[i * runs + j] += residuals[i] * residuals[j] / norm;
    }
  }
  if (correlated < 2 || freedom < 2) return std::max(1.0, correlated + others);
  const double squares = std::inner_product(gram.begin(), gram.end(), gram.begin(), 0.0);
  const double seen = (squares - correlated) / (correlated * (correlated - 1));
  const double by_chance = 1 / freedom;
  const double shared = std::clamp((seen - by_chance) / (1 - by_chance), 0.0, 1.0);
  return others + 1 + (correlated - 1) * (1 - shared);
}

double sequential_share(std::size_t runs, std::size_t most) {
  const auto limit = static_cast<double>(most);
  return static_cast<double>(runs) / limit / std::max(1.0, std::sqrt(limit / 2));
}

}  // namespace inferbudget
