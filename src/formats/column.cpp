#include "formats/column.hpp"

#include <array>

namespace inferbudget {

Accumulator& Column::Shard::operator[](std::size_t index) {
  if (index >= accumulators.size()) accumulators.resize(index + 1);
  if (!accumulators[index]) {
    accumulators[index] = std::make_unique<Accumulator>();
    accumulators[index]->kind = kinds[index];
  }
  return *accumulators[index];
}

void Column::Shard::add_many(std::size_t index, std::span<const double> samples) {
  settle();
  (*this)[index].samples.append(samples);
}

void Column::Shard::add_block() {
  if (waiting.size() > has_samples.count()) settle();
  last = waiting.emplace_back(std::make_unique_for_overwrite<Block>()).get();
  last_size = 0;
}

void Column::Shard::settle() {
  if (waiting.empty()) return;
  std::array<std::size_t, kShardGroups> counts{};
  const auto owners_in = [&](const Block& block) {
    return std::span(block.owners).first(&block == last ? last_size : kBlockSamples);
  };
  for (const auto& block : waiting) {
    for (const std::uint8_t owner : owners_in(*block)) ++counts[owner];
  }
  std::array<double*, kShardGroups> next{};
  for (std::size_t owner = 0; owner < kShardGroups; ++owner) {
    if (counts[owner] == 0) continue;
    Samples& samples = (*this)[owner].samples;
    samples.resize(samples.size() + counts[owner]);
    next[owner] = samples.end() - counts[owner];
  }
  for (const auto& block : waiting) {
    const double* sample = block->samples.data();
    for (const std::uint8_t owner : owners_in(*block)) *next[owner]++ = *sample++;
  }
  waiting.clear();
  last_size = kBlockSamples;
}

bool Column::has_data(GroupId group) const {
  if (group / kShardGroups >= shards_.size()) return false;
  return shards_[group / kShardGroups].has_samples[group % kShardGroups] ||
         (find(group) != nullptr && find(group)->has_data());
}

Accumulator* Column::find(GroupId group) const {
  if (group / kShardGroups >= shards_.size()) return nullptr;
  const auto& accumulators = shards_[group / kShardGroups].accumulators;
  return group % kShardGroups < accumulators.size() ? accumulators[group % kShardGroups].get() : nullptr;
}

}  // namespace inferbudget
