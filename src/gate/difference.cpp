#include "gate/difference.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"

namespace inferbudget {
namespace {

/// So many numbers of each side stay in a core's cache, and so many make one thread's task.
constexpr std::size_t kBlock = 16'384;
constexpr std::size_t kTask = 64 * kBlock;

using Numbers = std::span<const double>;

bool is_worse(double gap, double largest) { return !std::isnan(largest) && !(gap <= largest); }

#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("default", "avx2")]]
#endif
void note_gaps(Numbers own, Numbers reference, std::size_t start, const Closeness& close, Difference& found) {
  // An infinity is close only to itself.
  const auto is_apart = [=, atol = close.atol, rtol = close.rtol](std::size_t i) {
    const bool is_close = std::abs(own[i] - reference[i]) <= std::min(DBL_MAX, atol + rtol * std::abs(reference[i]));
    return std::size_t{!is_close} & std::size_t{own[i] != reference[i]};
  };
  // Without a branch, the compiler looks at a vector at a time.
  std::size_t apart = 0;
  std::size_t worse = 0;
  const double largest = found.largest;
  for (std::size_t i = 0; i < own.size(); ++i) {
    apart += is_apart(i);
    worse += is_apart(i) & std::size_t{!(std::abs(own[i] - reference[i]) <= largest)};
  }
  found.apart += apart;
  for (std::size_t i = 0; worse > 0 && i < own.size(); ++i) {
    if (is_apart(i) == 0) continue;
    found.first = std::min(found.first, start + i);
    if (const double gap = std::abs(own[i] - reference[i]); is_worse(gap, found.largest))
      std::tie(found.largest, found.at, found.own, found.reference) = std::tuple(gap, start + i, own[i], reference[i]);
  }
}

/// Gathers a row at a time, which may run over several blocks.
class Cosines {
 public:
  explicit Cosines(std::size_t row) : row_(row) {}

  void add(Numbers own, Numbers reference, std::vector<double>& into) {
    while (!own.empty()) {
      const std::size_t count = std::min(own.size(), row_ - seen_);
      const auto dot = [&](Numbers a, Numbers b) {
        return std::transform_reduce(a.data(), a.data() + count, b.data(), 0.0);
      };
      product_ += dot(own, reference);
      own_ += dot(own, own);
      reference_ += dot(reference, reference);
      own = own.subspan(count);
      reference = reference.subspan(count);
      seen_ += count;
      if (seen_ < row_) return;
      const bool has_zeros = (own_ == 0 || reference_ == 0) && product_ == 0;
      into.push_back(has_zeros ? (own_ == reference_ ? 1 : 0)
                               : std::clamp(product_ / std::sqrt(own_ * reference_), -1.0, 1.0));
      *this = Cosines(row_);
    }
  }

 private:
  std::size_t row_;
  std::size_t seen_ = 0;
  double product_ = 0;
  double own_ = 0;
  double reference_ = 0;
};

}  // namespace

Difference difference_of(const Output& own, const Output& reference, Closeness close, std::size_t threads) {
  if (close.role != Role::match) close = {close.role};
  const std::size_t size = own.size();
  const std::size_t row = own.shape.empty() || close.role != Role::cosine ? 1 : std::max(own.shape.back(), 1UZ);
  const std::size_t task_size = std::max(kTask / row, 1UZ) * row;
  std::vector<Difference> parts((size + task_size - 1) / task_size);
  parallel_for(parts.size(), parts.size() > 1 ? threads : 1, [&](std::size_t task) {
    const std::size_t end = std::min(size, (task + 1) * task_size);
    std::vector<double> mine;
    std::vector<double> theirs;
    Cosines cosines(row);
    for (std::size_t at = task * task_size; at < end; at += mine.size()) {
      mine.resize(std::min(kBlock, end - at));
      theirs.resize(mine.size());
      own.fill(at, mine);
      reference.fill(at, theirs);
      note_gaps(mine, theirs, at, close, parts[task]);
      if (close.role == Role::cosine) cosines.add(mine, theirs, parts[task].samples);
      for (std::size_t i = 0; close.role == Role::divergence && i < mine.size(); ++i) {
        const double log_ratio = mine[i] == theirs[i] ? 0 : mine[i] - theirs[i];
        parts[task].samples.push_back(std::expm1(log_ratio) - log_ratio);
      }
    }
  });
  Difference all;
  for (const Difference& part : parts) {
    all.apart += part.apart;
    all.first = std::min(all.first, part.first);
    all.samples.append_range(part.samples);
    if (is_worse(part.largest, all.largest))
      std::tie(all.largest, all.at, all.own, all.reference) = std::tie(part.largest, part.at, part.own, part.reference);
  }
  return all;
}

}  // namespace inferbudget
