#include "model/stat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace inferbudget {
namespace {

using Named = std::pair<std::string_view, Stat>;
constexpr auto kNames = std::to_array<Named>({{"min", Stat::min},
                                              {"median", Stat::median},
                                              {"max", Stat::max},
                                              {"mean", Stat::mean},
                                              {"stddev", Stat::stddev},
                                              {"sum", Stat::sum},
                                              {"count", Stat::count}});

}  // namespace

// Rounded, so that 100 - 99.9 is 0.1.
Stat Stat::at(double percent) { return Stat(Way::quantile, std::round(percent * 1e8) / 1e8); }

std::string Stat::name() const {
  const auto* const named = std::ranges::find(kNames, *this, &Named::second);
  return named != kNames.end() ? std::string(named->first) : fmt::format("p{:.10g}", percent_);
}

std::optional<Stat> Stat::parse(std::string_view text) {
  const std::string word = lower(text);
  if (const auto* named = std::ranges::find(kNames, word, &Named::first); named != kNames.end()) return named->second;
  if (word.size() < 2 || word[0] != 'p' || !is_digit(word[1])) return std::nullopt;
  const auto percent = parse_number(text.substr(1));
  return percent && *percent <= 100 ? std::optional(at(*percent)) : std::nullopt;
}

std::optional<Stat> Stat::parse_reported(std::string_view text) {
  std::string name = lower(text);
  if (name == "avg" || name == "average") return mean;
  if (name == "std" || name == "std_dev") return stddev;
  if (name == "p001") return at(0.1);
  if (name == "p999") return at(99.9);
  if (name == "q1") return at(25);
  if (name == "q3") return at(75);
  if (name == "count") return std::nullopt;  // Tools count tokens or chunks under this name.
  if (name.ends_with("percentile")) name = "p" + name.substr(0, name.find_first_not_of("0123456789."));
  return parse(!name.empty() && is_digit(name[0]) ? "p" + name : name);
}

}  // namespace inferbudget
