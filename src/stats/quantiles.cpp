#include "stats/quantiles.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <numeric>

#include "model/series.hpp"

namespace inferbudget {
namespace {

/// An integer that sorts as the number does.
std::uint64_t sort_key(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits ^ (static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> 63) | (std::uint64_t{1} << 63U));
}

/// Spreads values over about as many bins, in their order. There is one bin only if they are all the same.
class Binning {
 public:
  explicit Binning(std::span<const double> values) {
    for (const double value : values) {
      low_ = std::min(low_, sort_key(value));
      high_ = std::max(high_, sort_key(value));
    }
    const int bits = std::min(14, std::bit_width(values.size()));
    shift_ = static_cast<unsigned>(std::max(0, std::bit_width(high_ - low_) - bits));
  }

  [[nodiscard]] std::size_t count() const { return ((high_ - low_) >> shift_) + 1; }
  std::size_t operator()(double value) const { return (sort_key(value) - low_) >> shift_; }

 private:
  std::uint64_t low_ = UINT64_MAX;
  std::uint64_t high_ = 0;
  unsigned shift_ = 0;
};

constexpr std::size_t kFew = 511;

/// Once they are in their bins, few values are out of place.
void sort_few(std::span<const double> values, std::span<double> sorted) {
  const Binning bin_of(values);
  std::array<std::uint16_t, kFew + 2> starts{};
  for (const double value : values) ++starts[bin_of(value) + 1];
  std::partial_sum(starts.begin(), starts.begin() + bin_of.count(), starts.begin());
  for (const double value : values) sorted[starts[bin_of(value)]++] = value;
  for (std::size_t i = 1; i < values.size(); ++i) {
    for (std::size_t at = i; at > 0 && sorted[at] < sorted[at - 1]; --at) std::swap(sorted[at], sorted[at - 1]);
  }
}

struct Wanted {
  std::size_t rank;
  double value;
};

/// Finds the values at the wanted ranks, which ascend and count from `first`. A histogram finds the few bins that hold
/// them, and only those bins are looked at again.
void select(std::span<const double> values, std::span<Wanted> wanted, std::size_t first,
            std::pmr::memory_resource& memory) {
  const Binning bin_of(values);
  if (bin_of.count() == 1) {
    for (Wanted& one : wanted) one.value = values.front();
    return;
  }
  std::pmr::vector<std::size_t> sizes(bin_of.count(), &memory);
  for (const double value : values) ++sizes[bin_of(value)];

  struct Bin {
    std::span<Wanted> wanted;
    std::size_t first;
    std::span<double> values;
  };
  std::pmr::vector<Bin> bins(&memory);
  bins.reserve(wanted.size());
  std::pmr::vector<double*> next_in(sizes.size(), &memory);
  for (std::size_t i = 0; !wanted.empty(); first += sizes[i++]) {
    std::size_t inside = 0;
    while (inside < wanted.size() && wanted[inside].rank < first + sizes[i]) ++inside;
    if (inside == 0) continue;
    next_in[i] = std::pmr::polymorphic_allocator<double>(&memory).allocate(sizes[i]);
    bins.push_back({wanted.first(inside), first, {next_in[i], sizes[i]}});
    wanted = wanted.subspan(inside);
  }
  for (const double value : values) {
    if (double*& next = next_in[bin_of(value)]; next != nullptr) *next++ = value;
  }
  constexpr std::size_t kSortedOutright = 16;
  for (const Bin& bin : bins) {
    if (bin.values.size() > kSortedOutright) {
      select(bin.values, bin.wanted, bin.first, memory);
      continue;
    }
    std::ranges::sort(bin.values);
    for (Wanted& one : bin.wanted) one.value = bin.values[one.rank - bin.first];
  }
}

}  // namespace

std::vector<double> quantiles(std::span<const double> values, std::span<const double> percents) {
  const std::size_t last = values.size() - 1;
  const auto position = [&](double percent) { return percent / 100 * static_cast<double>(last); };
  std::vector<double> result(percents.size());
  if (values.size() <= kFew) {
    std::array<double, kFew> room;
    const auto sorted = std::span(room).first(values.size());
    sort_few(values, sorted);
    std::ranges::transform(percents, result.begin(), std::bind_front(quantile_of_sorted, sorted));
    return result;
  }

  std::array<std::byte, 16'384> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::pmr::vector<Wanted> wanted(&memory);
  wanted.reserve(2 * percents.size());
  for (const double percent : percents) {
    const auto below = static_cast<std::size_t>(position(percent));
    wanted.insert(wanted.end(), {{below}, {std::min(below + 1, last)}});
  }
  std::ranges::sort(wanted, {}, &Wanted::rank);
  select(values, wanted, 0, memory);
  const auto at = [&](std::size_t rank) { return std::ranges::lower_bound(wanted, rank, {}, &Wanted::rank)->value; };
  std::ranges::transform(percents, result.begin(), [&](double percent) {
    const auto below = static_cast<std::size_t>(position(percent));
    return std::lerp(at(below), at(std::min(below + 1, last)), position(percent) - static_cast<double>(below));
  });
  return result;
}

double median(std::span<const double> values) {
  return values.size() == 1 ? values[0] : quantiles(values, std::array{50.0}).front();
}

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
