#include "stats/quantiles.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace inferbudget {
namespace {

/// An integer that sorts as the number does.
std::uint64_t sort_key(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits ^ (static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> 63) | (std::uint64_t{1} << 63U));
}

/// Writes the values at `ranks` (ascending, counted from `first`) to `out`. A histogram finds the few bins that hold
/// them, and only those bins are looked at again.
void select(std::span<const double> values, std::span<const std::size_t> ranks, std::size_t first, double* out) {
  constexpr std::size_t kSortedOutright = 128;
  if (values.size() <= kSortedOutright) {
    std::vector<double> sorted(values.begin(), values.end());
    std::ranges::sort(sorted);
    for (const std::size_t rank : ranks) *out++ = sorted[rank - first];
    return;
  }
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const double value : values) {
    low = std::min(low, sort_key(value));
    high = std::max(high, sort_key(value));
  }
  if (low == high) {
    std::fill_n(out, ranks.size(), values.front());
    return;
  }
  const int bits = std::min(14, static_cast<int>(std::bit_width(values.size())));
  const auto shift = static_cast<unsigned>(std::max(0, static_cast<int>(std::bit_width(high - low)) - bits));
  std::vector<std::size_t> sizes(((high - low) >> shift) + 1);
  for (const double value : values) ++sizes[(sort_key(value) - low) >> shift];

  struct Bin {
    std::span<const std::size_t> ranks;
    std::size_t first;
    std::vector<double> values;
  };
  std::vector<Bin> wanted;
  wanted.reserve(ranks.size());
  std::vector<Bin*> bin_at(sizes.size());
  for (std::size_t i = 0; i < sizes.size() && !ranks.empty(); first += sizes[i++]) {
    const auto inside = static_cast<std::size_t>(std::ranges::lower_bound(ranks, first + sizes[i]) - ranks.begin());
    if (inside == 0) continue;
    bin_at[i] = &wanted.emplace_back(Bin{ranks.first(inside), first, {}});
    bin_at[i]->values.reserve(sizes[i]);
    ranks = ranks.subspan(inside);
  }
  for (const double value : values) {
    if (Bin* bin = bin_at[(sort_key(value) - low) >> shift]) bin->values.push_back(value);
  }
  for (const Bin& bin : wanted) {
    select(bin.values, bin.ranks, bin.first, out);
    out += bin.ranks.size();
  }
}

}  // namespace

std::vector<double> quantiles(std::span<const double> values, std::span<const double> percents) {
  const std::size_t last = values.size() - 1;
  const auto position = [&](double percent) { return percent / 100 * static_cast<double>(last); };
  std::vector<std::size_t> ranks;
  for (const double percent : percents) {
    const auto below = static_cast<std::size_t>(position(percent));
    ranks.insert(ranks.end(), {below, std::min(below + 1, last)});
  }
  std::ranges::sort(ranks);
  std::vector<double> selected(ranks.size());
  select(values, ranks, 0, selected.data());
  const auto at = [&](std::size_t rank) {
    return selected[static_cast<std::size_t>(std::ranges::lower_bound(ranks, std::min(rank, last)) - ranks.begin())];
  };
  std::vector<double> result;
  for (const double percent : percents) {
    const double rank = position(percent);
    const auto below = static_cast<std::size_t>(rank);
    result.push_back(std::lerp(at(below), at(below + 1), rank - std::floor(rank)));
  }
  return result;
}

double median(std::span<const double> values) { return quantiles(values, std::array{50.0}).front(); }

double mean(std::span<const double> values) {
  // Summing distances from the first value keeps a constant series exact.
  const double origin = values.front();
  const double sum = std::transform_reduce(values.begin(), values.end(), 0.0, std::plus<>(),
                                           [origin](double value) { return value - origin; });
  return origin + sum / static_cast<double>(values.size());
}

double squared_error(std::span<const double> values) {
  const double centre = mean(values);
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus<>(),
                               [centre](double value) { return (value - centre) * (value - centre); });
}

}  // namespace inferbudget
