#include "model/series.hpp"

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "base/privacy.hpp"

namespace inferbudget {

std::string describe(const Labels& labels) {
  Strings parts;
  for (const auto& [name, value] : labels) parts.push_back(name + "=" + shorten(value, 120));
  return join(parts);
}

Hash hash_of(const Labels& labels) {
  Hash hash = 0;
  for (const auto& [name, value] : labels) hash = hash_onto(hash_onto(hash, name), value);
  return hash;
}

Labels shown_labels(Labels labels) {
  for (auto& [name, value] : labels) value = shown_label(name, std::move(value));
  return labels;
}

double quantile_of_sorted(std::span<const double> sorted, double percent) {
  const double rank = percent / 100 * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], rank - std::floor(rank));
}

std::optional<double> Series::value(Stat stat) const {
  if (const auto found = stats.find(stat); found != stats.end()) return found->second;
  if (stat == Stat::count && count > 0) return static_cast<double>(count);
  const auto percent = stat.percent();
  if (!percent || quantiles.empty()) return std::nullopt;
  if (quantiles.size() == count) return quantile_of_sorted(quantiles, *percent);
  const auto* const point = std::ranges::find(kGrid, *percent);
  if (point == kGrid.end()) return std::nullopt;
  return quantiles.at(static_cast<std::size_t>(point - kGrid.begin()));
}

bool Series::is_boolean() const {
  const auto is_end = [](double sample) { return sample == 0 || sample == 1; };
  if (kind != Kind::number || quantiles.empty() || !is_end(quantiles.front()) || !is_end(quantiles.back()))
    return false;
  // Between 0 and 1, only the two ends give so large a variance.
  const double mean = value(Stat::mean).value_or(0);
  return std::abs(std::pow(value(Stat::stddev).value_or(0), 2) - mean * (1 - mean)) < 1e-9;
}

}  // namespace inferbudget
