#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace inferbudget {

/// Stands for several texts in a cache. Among 200,000 keys, two are alike with a chance of one in a billion.
using Hash = std::uint64_t;

[[gnu::flatten]] inline Hash hash_onto(Hash before, std::string_view text) {
  return XXH3_64bits_withSeed(text.data(), text.size(), before);
}

template <typename Plain>
Hash hash_bytes(Hash before, const Plain& value) {
  return hash_onto(before, {reinterpret_cast<const char*>(&value), sizeof value});
}

template <typename Item>
using HashCache = std::unordered_map<Hash, Item>;

}  // namespace inferbudget
