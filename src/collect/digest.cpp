#include "collect/digest.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "stats/quantiles.hpp"

namespace inferbudget {
namespace {

double deviation(std::span<const double> samples) {
  return std::sqrt(squared_error(samples) / static_cast<double>(samples.size()));
}

/// A statistic of each consecutive block. Sums and counts grow with the block, so they have none.
std::vector<double> by_block(std::span<const double> samples, Stat stat) {
  // A block's statistic is steady long before this size, so a longer block is thinned.
  constexpr std::size_t kEnough = 10'000;
  const std::size_t count = std::min(kBlocks, samples.size());
  const auto percent = stat.percent();
  std::vector<double> blocks;
  if (count < 2 || stat == Stat::sum || stat == Stat::count) return blocks;
  blocks.reserve(count);
  std::vector<double> thinned;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = i * samples.size() / count;
    const auto block = samples.subspan(begin, (i + 1) * samples.size() / count - begin);
    if (stat == Stat::max || stat == Stat::min) {
      blocks.push_back(stat == Stat::max ? std::ranges::max(block) : std::ranges::min(block));
    } else if (percent) {
      const std::size_t stride = (block.size() / kEnough) | 1U;
      thinned.resize((block.size() + stride - 1) / stride);
      for (std::size_t at = 0; at < thinned.size(); ++at) thinned[at] = block[at * stride];
      blocks.push_back(quantiles(thinned, std::array{*percent}).front());
    } else {
      blocks.push_back(stat == Stat::mean ? mean(block) : deviation(block));
    }
  }
  return blocks;
}

void describe_course(std::span<const double> samples, const Query& query, Series& series) {
  const auto keep = [&](Stat stat, double value) {
    if (std::isfinite(value)) series.stats[stat] = value;
  };
  keep(Stat::mean, mean(samples));
  keep(Stat::sum, std::reduce(samples.begin(), samples.end()));
  if (samples.size() > 1) keep(Stat::stddev, deviation(samples));
  if (!query.with_blocks && series.kind != Kind::memory) return;
  for (Stat stat : query.stats) {
    if (auto blocks = by_block(samples, stat); !blocks.empty()) series.blocks[stat] = std::move(blocks);
  }
}

}  // namespace

void digest(std::span<const double> samples, const Query& query, std::size_t threads, Series& series) {
  constexpr std::size_t kWorthAThread = 200'000;
  std::vector<double> percents(kGrid.begin(), kGrid.end());
  for (Stat stat : query.stats) {
    if (const auto percent = stat.percent()) percents.push_back(*percent);
  }
  series.count = samples.size();
  parallel_for(2, samples.size() < kWorthAThread ? 1 : threads, [&](std::size_t task) {
    if (task == 1) return describe_course(samples, query, series);
    if (samples.size() > kGrid.size()) {
      series.quantiles = quantiles(samples, percents);
    } else {
      series.quantiles.assign(samples.begin(), samples.end());
      std::ranges::sort(series.quantiles);
    }
  });
  if (samples.size() <= kGrid.size()) return;
  for (std::size_t i = kGrid.size(); i < percents.size(); ++i)
    series.stats[Stat::at(percents[i])] = series.quantiles[i];
  series.quantiles.resize(kGrid.size());
}

}  // namespace inferbudget
