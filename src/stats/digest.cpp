#include "stats/digest.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/quantiles.hpp"

namespace inferbudget {
namespace {

double deviation(std::span<const double> samples) {
  return std::sqrt(squared_error(samples) / static_cast<double>(samples.size()));
}

/// A statistic of each consecutive block. Sums and counts grow with the block, so they have none.
std::vector<double> by_block(std::span<const double> samples, const Stat& stat) {
  // A block's statistic is steady long before this size, so a longer block is thinned.
  constexpr std::size_t kEnough = 10'000;
  const std::size_t count = std::min(kBlocks, samples.size());
  const auto percent = percent_of(stat);
  std::vector<double> blocks;
  if (count < 2 || stat == "sum" || stat == "count") return blocks;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = i * samples.size() / count;
    const auto block = samples.subspan(begin, (i + 1) * samples.size() / count - begin);
    if (stat == "max" || stat == "min") {
      blocks.push_back(stat == "max" ? std::ranges::max(block) : std::ranges::min(block));
    } else if (percent) {
      std::vector<double> thinned;
      const std::size_t stride = (block.size() / kEnough) | 1U;
      for (std::size_t at = 0; at < block.size(); at += stride) thinned.push_back(block[at]);
      blocks.push_back(quantiles(thinned, std::array{*percent}).front());
    } else {
      blocks.push_back(stat == "mean" ? mean(block) : deviation(block));
    }
  }
  return blocks;
}

}  // namespace

void digest(std::span<const double> samples, const std::set<Stat>& budgeted, Series& series) {
  series.count = samples.size();
  series.stats = {{"mean", mean(samples)}, {"sum", std::reduce(samples.begin(), samples.end())}};
  if (samples.size() > 1) series.stats["stddev"] = deviation(samples);
  std::erase_if(series.stats, [](const auto& stat) { return !std::isfinite(stat.second); });
  for (const Stat& stat : budgeted) {
    if (auto blocks = by_block(samples, stat); !blocks.empty()) series.blocks[stat] = std::move(blocks);
  }
  if (samples.size() <= kGrid.size()) {
    series.quantiles.assign(samples.begin(), samples.end());
    std::ranges::sort(series.quantiles);
    return;
  }
  std::vector<double> percents(kGrid.begin(), kGrid.end());
  for (const Stat& stat : budgeted) {
    if (const auto percent = percent_of(stat)) percents.push_back(*percent);
  }
  series.quantiles = quantiles(samples, percents);
  for (std::size_t i = kGrid.size(); i < percents.size(); ++i) series.stats[stat_at(percents[i])] = series.quantiles[i];
  series.quantiles.resize(kGrid.size());
}

}  // namespace inferbudget
