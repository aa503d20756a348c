#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "formats/accumulator.hpp"

namespace inferbudget {

using GroupId = std::uint32_t;

/// What one query has gathered, for each group. With thousands of groups, handing each sample straight to its own would
/// miss the cache every time. So groups are kept in shards, where samples wait until there are enough to sort out.
class Column {
 public:
  static constexpr std::size_t kShardGroups = 256;

  /// It may lack samples that are still waiting.
  Accumulator& operator[](GroupId group) { return shard_of(group)[group % kShardGroups]; }

  void add_samples(GroupId group, std::span<const double> samples) {
    Shard& shard = shard_of(group);
    if (!samples.empty() && !shard.has_samples[group % kShardGroups]) shard.has_samples[group % kShardGroups] = true;
    if (samples.size() > kShardGroups) return shard.add_many(group % kShardGroups, samples);
    for (const double sample : samples) {
      if (shard.last_size == kBlockSamples) shard.add_block();
      shard.last->samples[shard.last_size] = sample;
      shard.last->owners[shard.last_size++] = static_cast<std::uint8_t>(group);
    }
  }
  void note_kind(GroupId group, Kind kind, std::size_t record) {
    std::optional<Kind>& last = shard_of(group).kinds[group % kShardGroups];
    if (last == kind) return;  // Even writing the same again would pull the memory from another core.
    if (last || find(group) != nullptr) (*this)[group].note_kind(kind, record);
    last = kind;
  }
  /// Hands over the samples that wait in the group's shard. Different shards may settle side by side.
  void settle(GroupId group) { shard_of(group).settle(); }
  /// Once it has settled.
  std::unique_ptr<Accumulator> release(GroupId group) {
    return std::move(shard_of(group).accumulators[group % kShardGroups]);
  }

  [[nodiscard]] bool has_data(GroupId group) const;
  /// Null if the group has nothing, or only samples that are still waiting.
  [[nodiscard]] Accumulator* find(GroupId group) const;

 private:
  /// A shard waits for about a block for each of its groups.
  static constexpr std::size_t kBlockSamples = 1024;

  struct Block {
    std::array<double, kBlockSamples> samples;
    std::array<std::uint8_t, kBlockSamples> owners;
  };

  struct Shard {
    Accumulator& operator[](std::size_t index);
    void add_many(std::size_t index, std::span<const double> samples);
    void add_block();
    void settle();

    /// The last that was noted.
    std::array<std::optional<Kind>, kShardGroups> kinds;
    std::bitset<kShardGroups> has_samples;
    std::vector<std::unique_ptr<Block>> waiting;
    Block* last = nullptr;
    std::size_t last_size = kBlockSamples;
    std::vector<std::unique_ptr<Accumulator>> accumulators;
  };

  Shard& shard_of(GroupId group) {
    if (group / kShardGroups >= shards_.size()) shards_.resize(group / kShardGroups + 1);
    return shards_[group / kShardGroups];
  }

  std::vector<Shard> shards_;
};

}  // namespace inferbudget
