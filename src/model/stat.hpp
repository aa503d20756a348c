#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace inferbudget {

/// A statistic of a series' samples.
class Stat {
 public:
  static const Stat min, median, max, mean, stddev, sum, count;

  constexpr Stat() = default;
  /// The quantile at 0 to 100 per cent.
  static Stat at(double percent);
  /// As a budget writes it: "p99.9", "Mean".
  static std::optional<Stat> parse(std::string_view text);
  /// As benchmark tools write it: "avg", "std_dev", "p01", "p999", "99.00 percentile", "90".
  static std::optional<Stat> parse_reported(std::string_view text);

  /// For the statistics that are quantiles.
  [[nodiscard]] std::optional<double> percent() const {
    return way_ == Way::quantile ? std::optional(percent_) : std::nullopt;
  }
  /// Its one name, which snapshots store: p50 is "median", and p100 is "max".
  [[nodiscard]] std::string name() const;

  auto operator<=>(const Stat&) const = default;

 private:
  enum class Way : std::uint8_t { mean, quantile, stddev, sum, count };
  constexpr explicit Stat(Way way, double percent = 0) : way_(way), percent_(percent) {}

  Way way_ = Way::quantile;
  double percent_ = 50;
};

inline constexpr Stat Stat::min{Way::quantile, 0}, Stat::median{}, Stat::max{Way::quantile, 100}, Stat::mean{Way::mean},
    Stat::stddev{Way::stddev}, Stat::sum{Way::sum}, Stat::count{Way::count};

}  // namespace inferbudget
