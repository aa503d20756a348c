#include "report/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "parse/json.hpp"

namespace inferbudget {
namespace {

/// C1 controls, line and paragraph separators, direction overrides, and the two code points that XML forbids.
bool is_unsafe(std::string_view character) {
  return (character >= "\u0080" && character <= "\u009f") || (character >= "\u2028" && character < "\u202f") ||
         (character > "\u2065" && character < "\u206a") || character == "\xef\xbf\xbe" || character == "\xef\xbf\xbf";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::string_view character = text.substr(0, lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
    const bool is_valid = lead < 0x80 || is_utf8(character);
    if (is_space(text[0])) {
      out += ' ';
    } else if (!is_valid || lead < 0x20 || lead == 0x7F || (lead > 0x7F && is_unsafe(character))) {
      out += "�";
    } else {
      if (text[0] == '[' && out.ends_with("##")) out += ' ';  // A runner obeys "##[" anywhere in a line.
      out += character;
    }
    text.remove_prefix(is_valid ? character.size() : 1);
  }
  return out;
}

std::string headline(const Verdict& verdict) {
  const std::size_t errors = verdict.count(Outcome::error);
  const std::size_t failures = verdict.count(Outcome::fail);
  const std::size_t passes = verdict.count(Outcome::pass) - verdict.count_incomplete();
  const std::size_t all = verdict.checks.size();
  Strings parts;
  if (errors > 0) parts.push_back("could not judge: " + counted(errors, "error"));
  if (failures > 0)
    parts.push_back(all == 1 ? "the check failed" : fmt::format("{} of {} checks failed", failures, all));
  if (parts.empty() && passes == all) return all == 1 ? "the check passed" : fmt::format("all {} checks passed", all);
  if (parts.empty() && passes > 0 && verdict.outcome == Outcome::pass)
    parts.push_back(fmt::format("{} of {} passed", passes, counted(all, "check")));
  if (const std::size_t count = verdict.count(Outcome::warn)) parts.push_back(counted(count, "warning"));
  for (const Outcome outcome : {Outcome::inconclusive, Outcome::accepted, Outcome::skipped}) {
    if (const std::size_t count = verdict.count(outcome))
      parts.push_back(fmt::format("{} {}", count, name_of(outcome)));
  }
  if (const std::size_t count = verdict.count_incomplete())
    parts.push_back(fmt::format("{} not fully compared", count));
  return join(parts);
}

std::vector<const Check*> by_importance(const Verdict& verdict) {
  std::vector<const Check*> checks;
  for (const Check& check : verdict.checks) checks.push_back(&check);
  std::ranges::stable_sort(checks, {}, &Check::outcome);
  return checks;
}

std::string quantity_cell(std::optional<double> value, Kind kind) { return value ? format_quantity(*value, kind) : ""; }

std::string limit_cell(const Check& check) {
  Strings limits;
  if (check.min) limits.push_back("≥ " + format_quantity(*check.min, check.kind));
  if (check.max) limits.push_back("≤ " + format_quantity(*check.max, check.kind));
  if (!check.max_regression.empty()) limits.push_back(printable(check.max_regression));
  return join(limits);
}

std::string change_cell(const Check& check) {
  if (!check.value || !check.baseline) return "";
  const bool is_absolute = !check.change || (check.kind == Kind::ratio && *check.value != *check.baseline);
  return is_absolute ? format_difference(*check.value - *check.baseline, check.kind)
                     : format_change(check.change.value_or(0));
}

std::string confidence(const Check& check) {
  if (!check.detectable) return "";
  const std::string runs = fmt::format("{} against {}", counted(check.runs, "run"), check.baseline_runs);
  if (!check.change_low || !check.change_high) return runs + ", so the tolerance alone decides";
  return fmt::format("{}; interval {} to {}; catches {} or worse", runs, format_change(*check.change_low),
                     format_change(*check.change_high), format_change(*check.detectable));
}

Strings warnings_of(const Verdict& verdict) {
  std::map<std::string, std::vector<const Check*>> concerned;
  for (const Check& check : verdict.checks) {
    for (const std::string& warning : check.warnings) concerned[warning].push_back(&check);
  }
  Strings lines;
  for (const auto& [warning, checks] : concerned) {
    lines.push_back(
        fmt::format("{}: {}", checks.size() == 1 ? checks[0]->title() : counted(checks.size(), "check"), warning));
  }
  return lines;
}

std::string sparkline(std::span<const double> values, std::size_t width) {
  static constexpr auto kBars = std::to_array<std::string_view>({"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  values = values.last(std::min(values.size(), width));
  if (values.size() < 3) return "";
  const auto [least, most] = std::ranges::minmax(values);
  // Full height is at least 5%, so that a steady series looks steady.
  const double range = std::max(most - least, 0.05 * std::abs(most));
  std::string line;
  for (const double value : values) {
    const double height = (value - least) / range;
    line += kBars.at(height > 0 && height <= 1 ? static_cast<std::size_t>(std::lround(7 * height)) : 0);
  }
  return line;
}

std::string history_sparkline(const Check& check) {
  std::vector<double> values = check.history;
  if (check.value) values.push_back(*check.value);
  return sparkline(values, 11);
}

std::string describe_step(const Trend& trend, std::size_t level) {
  const Trend::Level& before = trend.levels[level - 1];
  const Trend::Level& after = trend.levels[level];
  const std::string size =
      before.value != 0 ? format_change(after.value / before.value - 1) : format_difference(after.value, trend.kind);
  return fmt::format("{} in {}..{}", size, trend.points[before.last].commit.substr(0, 7),
                     trend.points[after.first].commit.substr(0, 7));
}

}  // namespace inferbudget
