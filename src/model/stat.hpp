#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace inferbudget {

/// A statistic's one name: min, max, mean, median, stddev, sum, count or pNN. p50 is "median", p100 is "max".
using Stat = std::string;

/// As a budget writes it.
std::optional<Stat> parse_stat(std::string_view text);
/// As benchmark tools write it: "avg", "std_dev", "p01", "p999", "99.00 percentile", "90".
std::optional<Stat> parse_reported_stat(std::string_view text);

/// 0 to 100, for the statistics that are quantiles.
std::optional<double> percent_of(const Stat& stat);
Stat stat_at(double percent);

}  // namespace inferbudget
