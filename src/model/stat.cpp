#include "model/stat.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace inferbudget {

std::optional<double> percent_of(const Stat& stat) {
  if (stat == "min") return 0;
  if (stat == "median") return 50;
  if (stat == "max") return 100;
  if (stat.size() < 2 || stat[0] != 'p' || !is_digit(stat[1])) return std::nullopt;
  const auto percent = parse_number(std::string_view(stat).substr(1));
  return percent && *percent <= 100 ? percent : std::nullopt;
}

Stat stat_at(double percent) {
  if (percent == 0) return "min";
  if (percent == 50) return "median";
  return percent == 100 ? "max" : fmt::format("p{:.10g}", percent);
}

std::optional<Stat> parse_stat(std::string_view text) {
  Stat stat = lower(text);
  if (const auto percent = percent_of(stat)) return stat_at(*percent);
  return is_one_of(stat, {"mean", "stddev", "sum", "count"}) ? std::optional(stat) : std::nullopt;
}

std::optional<Stat> parse_reported_stat(std::string_view text) {
  std::string name = lower(text);
  if (name == "avg" || name == "average") return "mean";
  if (name == "std" || name == "std_dev") return "stddev";
  if (name == "p001") return "p0.1";
  if (name == "p999") return "p99.9";
  if (name == "q1") return "p25";
  if (name == "q3") return "p75";
  if (name == "count") return std::nullopt;  // Tools count tokens or chunks under this name.
  if (name.ends_with("percentile")) name = "p" + name.substr(0, name.find_first_not_of("0123456789."));
  return parse_stat(!name.empty() && is_digit(name[0]) ? "p" + name : name);
}

}  // namespace inferbudget
