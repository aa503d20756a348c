#include "stats/intervals.hpp"

#include <algorithm>

namespace inferbudget {

Coverage::Coverage(std::vector<Interval> intervals) : merged_(std::move(intervals)) {
  // Traces hold long sorted stretches, on which a merge sort is the fastest.
  if (!std::ranges::is_sorted(merged_, {}, &Interval::begin)) std::ranges::stable_sort(merged_, {}, &Interval::begin);
  std::size_t size = 0;
  for (const Interval next : merged_) {
    if (size > 0 && next.begin <= merged_[size - 1].end) {
      merged_[size - 1].end = std::max(merged_[size - 1].end, next.end);
    } else {
      merged_[size++] = next;
    }
  }
  merged_.resize(size);
}

Coverage Coverage::with(const Coverage& other) const {
  std::vector<Interval> both(merged_.size() + other.merged_.size());
  std::ranges::merge(merged_, other.merged_, both.begin());
  return Coverage(std::move(both));
}

std::int64_t Coverage::within(Interval window) const {
  std::int64_t covered = 0;
  auto next = std::ranges::upper_bound(merged_, window.begin, {}, &Interval::end);
  for (; next != merged_.end() && next->begin < window.end; ++next) {
    covered += std::min(next->end, window.end) - std::max(next->begin, window.begin);
  }
  return covered;
}

}  // namespace inferbudget
