#pragma once

#include <cstdint>
#include <vector>

namespace inferbudget {

/// From `begin` up to `end`, in nanoseconds.
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t length() const { return end - begin; }
  auto operator<=>(const Interval&) const = default;
};

/// The time that a set of intervals covers, overlaps counted once.
class Coverage {
 public:
  Coverage() = default;
  explicit Coverage(std::vector<Interval> intervals);

  /// The time that either covers.
  [[nodiscard]] Coverage with(const Coverage& other) const;
  /// How much of `window` is covered.
  [[nodiscard]] std::int64_t within(Interval window) const;
  [[nodiscard]] bool empty() const { return merged_.empty(); }
  /// From the first start to the last end. Not for an empty coverage.
  [[nodiscard]] Interval extent() const { return {merged_.front().begin, merged_.back().end}; }

 private:
  std::vector<Interval> merged_;
};

}  // namespace inferbudget
