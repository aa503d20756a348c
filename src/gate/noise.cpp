#include "gate/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "stats/course.hpp"
#include "stats/distributions.hpp"
#include "stats/quantiles.hpp"

namespace inferbudget {
namespace {

/// The noise comes from at most this many of the newest runs.
constexpr std::size_t kNoiseRuns = 30;
/// Runs differ by more than the blocks within one run do.
constexpr double kDriftToRuns = 1.5;
/// A run is suspect beyond the tolerance and so many deviations. Of unchanged runs, at least this share is taken to be.
constexpr double kSuspectDeviations = 1.3;
constexpr double kSuspectShare = 0.15;
/// As costs: a loss that noise must not hide (30%), and one that no slow mode explains (80%).
constexpr double kLargeLoss = 0.26;
constexpr double kGrossLoss = 0.59;
constexpr std::size_t kFewestPairs = 3;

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
  result.basis = Comparison::Basis::pairs;
  result.distances = differences;
  result.distance = mean(differences);
  result.baseline =
      result.distance == 0 ? seen.value : result.scale.value(result.scale.cost(seen.value) - result.distance);
  result.freedom = size_of(differences) - 1;
  result.error = std::sqrt(squared_error(differences) / result.freedom / size_of(differences));
  result.deviation = result.error * std::sqrt(size_of(differences) / 2);
  for (const double difference : differences) result.residuals.push_back(difference - result.distance);
}

double spread_about_median(std::vector<double> values) {
  const double middle = median(values);
  for (double& value : values) value -= middle;
  return spread_of(values, values.size()).deviation;
}

/// With one run a side, the blocks within them stand in for runs.
void use_drift(const Observations& seen, Comparison& result) {
  const auto is_usable = [&](const std::vector<double>& blocks) {
    return !blocks.empty() && (!result.scale.is_logarithmic || std::ranges::min(blocks) > 0);
  };
  const auto drift_of = [&](const std::vector<double>& blocks) {
    return spread_about_median(result.scale.costs(blocks));
  };
  const std::vector<double>& before = is_usable(seen.baseline_blocks) ? seen.baseline_blocks : seen.candidate_blocks;
  if (!is_usable(before)) return;
  const std::vector<double>& now = is_usable(seen.candidate_blocks) ? seen.candidate_blocks : before;
  // What the change did to its own run is no noise.
  double drift =
      std::sqrt((std::pow(drift_of(before), 2) + std::pow(std::min(drift_of(now), 3 * drift_of(before)), 2)) / 2);
  result.freedom = size_of(before) - 1 + (&now == &before ? 0 : size_of(now) - 1);
  // A course that both runs take alike, such as a sweep in order, is the benchmark's and no drift.
  if (&now != &before && now.size() >= 4 && now.size() == before.size()) {
    const double unshared = spread_about_median(differences_of(now, before, result.scale)) / std::sqrt(2);
    if (unshared < drift / 4.5) std::tie(drift, result.freedom) = std::pair(unshared, result.freedom / 2);
  }
  result.basis = Comparison::Basis::drift;
  result.deviation = kDriftToRuns * drift;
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
  const std::size_t ends = std::clamp(stretch.size() / 4, kEnd, 10UZ);
  const double then = median(stretch.first(ends));
  const double now = std::min(median(stretch.last(kEnd)), result.scale.cost(seen.value));
  const double jitter = std::sqrt(squared_error(steps) / size_of(steps) / 2);
  if (now - then > 5 * jitter &&
      exceeds(seen.tolerance, seen.better, result.scale.value(now), result.scale.value(then))) {
    result.before_creep = result.scale.value(then);
    result.creep_runs = stretch.size();
  }
}

double cost_of_tolerance(const Observations& seen, const Scale& scale, double baseline) {
  const double cost = scale.cost(baseline + scale.sign * seen.tolerance.around(baseline)) - scale.cost(baseline);
  return std::isnan(cost) ? INFINITY : cost;
}

void compare_with_history(const Observations& seen, Comparison& result) {
  const std::vector<double> all = result.scale.costs(seen.baselines);
  const auto costs = last(all, kNoiseRuns);
  Course course = course_of(costs, cost_of_tolerance(seen, result.scale, seen.baselines.back()) / 2);
  const auto runs = last(seen.baseline_runs, kNoiseRuns);
  result.residuals.resize(runs.back() + 1);
  for (std::size_t i = 0; i < runs.size(); ++i) result.residuals[runs[i]] = course.residuals[i];
  result.spikes = course.residuals;
  std::ranges::sort(result.spikes, std::greater());

  result.distances = result.scale.costs(seen.candidates);
  result.deviation = course.spread.deviation;
  // Reruns in one job share a machine and an hour, so they tell of the noise only where the history cannot.
  if (costs.size() < 3) result.deviation = std::max(result.deviation, spread_about_median(result.distances));
  // Among many checks, chance alone fakes a spike in a few, and their noise then looks too small.
  const double spikes = size_of(costs) - static_cast<double>(course.spread.kept);
  result.freedom =
      std::max(2.0, size_of(costs) - 1 - 3 * spikes + (costs.size() < 3 ? size_of(seen.candidates) - 1 : 0));
  if (costs.size() > 20) result.freedom = std::max(result.freedom, size_of(costs) / 3);
  result.basis = Comparison::Basis::history;
  if (costs.size() + seen.candidates.size() == 2) {
    result.basis = Comparison::Basis::nothing;
    result.freedom = 0;
    use_drift(seen, result);
  }

  // One run that left the level is a wild one, unless the candidate confirms it.
  const double candidate = result.scale.cost(seen.value);
  if (course.newest_left && costs.back() > course.level && candidate > (course.level + costs.back()) / 2) {
    result.level_left = result.scale.value(std::exchange(course.level, costs.back()));
    course.runs = 1;
  }
  result.baseline = course.level == costs.back() ? seen.baselines.back() : result.scale.value(course.level);
  result.distance = candidate - course.level;
  for (double& distance : result.distances) distance -= course.level;
  result.error = result.deviation * std::sqrt(1 / size_of(seen.candidates) + 1 / static_cast<double>(course.runs));
  find_creep(seen, all, result);
}

double suspect_line(const Comparison& one) { return std::max(one.tolerance, kSuspectDeviations * one.deviation); }

std::size_t count_suspects(const std::vector<double>& distances, const Comparison& one) {
  return static_cast<std::size_t>(
      std::ranges::count_if(distances, [&](double cost) { return cost > suspect_line(one); }));
}

/// The chance that so many of these runs of unchanged code are suspect.
double chance_of_suspects(const Comparison& one, std::size_t suspects, std::size_t runs) {
  const double seen = static_cast<double>(count_suspects(one.spikes, one)) / size_of(one.spikes);
  return binomial_tail(suspects, runs, std::max(kSuspectShare, seen));
}

bool can_confirm(const Comparison& one, const Standard& standard) {
  return chance_of_suspects(one, standard.most_runs, standard.most_runs) <= standard.false_alarms;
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

double Comparison::margin(const Standard& standard) const {
  constexpr double kAsNormal = 1000;
  const double sampling = sampling_error > 0 ? student_threshold(standard.false_alarms, kAsNormal) * sampling_error : 0;
  // As a cost, that is a step from the baseline to the worse side.
  const double cost = scale.cost(baseline + scale.sign * sampling) - scale.cost(baseline);
  return std::max(margin_of_runs(standard), std::isnan(cost) ? 10 : cost);
}

double Comparison::margin_of_runs(const Standard& standard) const {
  const auto bound = [&](double probability) {
    return error > 0 ? student_threshold(probability, freedom) * error : 0;
  };
  if (basis == Basis::pairs) {
    // Each look spends a part of the false alarms, and early ones spend least.
    const auto most = static_cast<double>(standard.most_runs);
    return bound(standard.false_alarms * size_of(distances) / most / std::max(1.0, std::sqrt(most / 2)));
  }
  if (can_confirm(*this, standard)) return std::max(bound(standard.false_alarms), kSuspectDeviations * deviation);
  // Nothing will confirm this run, so it has to clear the history's spikes, and any mode that a tenth of its runs
  // reach.
  const std::size_t common = std::max(2UZ, spikes.size() / 10);
  return std::max({bound(standard.false_alarms), 3 * std::min(spikes[0], tolerance),
                   common < spikes.size() ? spikes[common] + 2 * deviation : 0});
}

bool Comparison::is_confirmed(const Standard& standard) const {
  const std::size_t runs = distances.size();
  if (basis != Basis::pairs) {
    return !can_confirm(*this, standard) ||
           chance_of_suspects(*this, count_suspects(distances, *this), runs) <= standard.false_alarms;
  }
  // On a machine with two modes, one pair in four has the candidate in the slow one and the baseline in the fast.
  const bool is_gross = scale.is_logarithmic && std::ranges::min(distances) > kGrossLoss;
  return runs == standard.most_runs ||
         (runs >= kFewestPairs && (is_gross || std::pow(0.25, runs) <= standard.false_alarms / 2));
}

bool Comparison::is_open() const {
  const double runs = size_of(distances);
  if (sampling_error > 0 && std::abs(scale.value(scale.cost(baseline) + distance) - baseline) < 2 * sampling_error)
    return false;
  if (basis == Basis::pairs)
    return distances.size() < kFewestPairs || distance + student_threshold(0.01, freedom) * error > tolerance;
  const double large = std::max(tolerance, scale.is_logarithmic ? kLargeLoss : 5 * tolerance);
  return 2 * count_suspects(distances, *this) > distances.size() || distance + 2 * deviation / std::sqrt(runs) > large;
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
  Comparison result{Scale(all, seen.baselines.back(), seen.better), seen.paired};
  const bool in_pairs = seen.paired && seen.candidates.size() > 1 && seen.candidates.size() == seen.baselines.size();
  in_pairs ? compare_pairs(seen, result) : compare_with_history(seen, result);
  result.sampling_error = seen.sampling_error;
  result.tolerance = cost_of_tolerance(seen, result.scale, result.baseline);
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
    if (one->error > 0 || one->sampling_error > 0) ++(norm > 0 ? correlated : others);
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

}  // namespace inferbudget
