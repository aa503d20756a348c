#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "history/repository.hpp"
#include "model/series.hpp"

namespace inferbudget {

/// A key as a file name or in a comment's marker: anything unusual is percent-encoded.
std::string encode_key(std::string_view key);

struct History {
  /// Oldest first, each named by its commit.
  std::vector<Run> runs;
  /// What they are and how stale; or why there are none, and how to get some.
  std::string description;
  /// Why records could not be read.
  Strings damage;
};

/// Snapshots on a git branch, one file each: KEY/ab/abcdef…-MILLISECONDS-RANDOM.json. Files are only ever added.
class Store {
 public:
  Store(const Repository& repository, std::string branch, std::string key);

  /// Safe beside other writers: the branch moves only by a whole, fast-forward push.
  void record(const std::string& commit, const std::string& snapshot) const;

  /// The newest `most` runs of `base` and its ancestors, of those that `serves` accepts. Damaged records are passed
  /// over.
  [[nodiscard]] History load(const std::string& base, std::size_t most,
                             const std::function<bool(const Run&)>& serves) const;

 private:
  struct Entry {
    std::string path;
    std::string blob;
    std::string commit;
    double seconds = 0;
    /// How many commits before the base.
    std::size_t age = 0;
  };

  [[nodiscard]] std::vector<Entry> entries(const std::string& tip) const;
  /// Why there is no history, and how to get one.
  [[nodiscard]] std::string advice(const std::optional<std::string>& tip) const;
  [[nodiscard]] std::vector<Run> read(std::span<const Entry> entries) const;

  const Repository& repository_;
  std::string branch_;
  std::string key_;
};

}  // namespace inferbudget
