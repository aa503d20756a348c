#pragma once

// The words and cells that all reports share.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gate/trend.hpp"
#include "gate/verdict.hpp"

namespace inferbudget {

/// Text that is valid UTF-8 and legal in XML, stays on its line, and cannot steer a terminal or a CI runner.
std::string printable(std::string_view text);

/// "2 of 9 checks failed, 1 inconclusive".
std::string headline(const Verdict& verdict);

/// Its outcome; but a warning, if it passed without being compared in full.
inline Outcome signal_of(const Check& check) {
  return check.outcome == Outcome::pass && !check.is_complete ? Outcome::warn : check.outcome;
}
/// Its reason, or why it was not compared in full.
inline std::string reason_of(const Check& check) {
  return signal_of(check) == check.outcome ? check.reason : join(check.warnings, "; ");
}

/// Errors first, passes last; otherwise as in the budget file.
std::vector<const Check*> by_importance(const Verdict& verdict);

/// Empty if there is no value.
std::string quantity_cell(std::optional<double> value, Kind kind);
/// "≤ 170 ms, +5%".
std::string limit_cell(const Check& check);
std::string change_cell(const Check& check);

/// "interval +8% to +16%; 1 run against 10; catches +7% or more"; empty without a comparison.
std::string confidence(const Check& check);

/// Each distinct warning of the checks, with whom it concerns.
Strings warnings_of(const Verdict& verdict);

/// The last values as "▁▂▁▃█"; empty for fewer than three.
std::string sparkline(std::span<const double> values, std::size_t width);
std::string history_sparkline(const Check& check);

/// "+12.0% in a1b2c3d..e4f5a6b", for the step that starts a level after the first.
std::string describe_step(const Trend& trend, std::size_t level);

}  // namespace inferbudget
