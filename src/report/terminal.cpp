#include <fmt/format.h>

#include "report/report.hpp"
#include "report/text_table.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostOfAKind = 50;
constexpr std::size_t kMostNotes = 20;

std::string_view style_of(Outcome outcome) {
  if (outcome == Outcome::error || outcome == Outcome::fail) return style::kRed;
  return outcome == Outcome::pass ? style::kGreen : style::kYellow;
}

void add_check(const Check& check, TextTable& table) {
  const bool is_loud = check.outcome == Outcome::error || check.outcome == Outcome::fail;
  const std::string outcome =
      is_loud ? check.outcome == Outcome::error ? "ERROR" : "FAIL" : std::string(name_of(check.outcome));
  table.row({outcome, check.title(), quantity_cell(check.value, check.kind), limit_cell(check),
             quantity_cell(check.baseline, check.kind), change_cell(check),
             check.detectable ? format_change(*check.detectable) : "", history_sparkline(check)},
            style_of(check.outcome));
  if (check.outcome == Outcome::pass) return;
  for (const std::string_view line : split(check.reason, '\n')) table.line(fmt::format("    │ {}", line));
  if (const std::string line = confidence(check); !line.empty()) table.line("    │ " + line, style::kDim);
  for (const std::string& cause : check.causes) table.line("    → " + cause);
}

void add_list(std::string_view label, const Strings& lines, std::string_view style, TextTable& table) {
  for (std::size_t i = 0; i < std::min(lines.size(), kMostNotes); ++i)
    table.line(fmt::format("{}: {}", label, lines[i]), style);
  if (lines.size() > kMostNotes)
    table.line(fmt::format("{}: and {} more, which --json has", label, lines.size() - kMostNotes), style);
}

}  // namespace

std::string terminal_report(const Verdict& verdict, bool colour) {
  TextTable table("llrlrrrl", colour);
  table.row({"", "check", "value", "limit", "baseline", "change", "catches", "history"}, style::kDim);
  const std::vector<const Check*> checks = by_importance(verdict);
  for (std::size_t i = 0; i < checks.size();) {
    const Outcome outcome = checks[i]->outcome;
    const std::size_t count = verdict.count(outcome);
    for (std::size_t shown = 0; shown < std::min(count, kMostOfAKind); ++shown) add_check(*checks[i + shown], table);
    if (count > kMostOfAKind)
      table.line(
          fmt::format("  and {} more with the verdict {}, which --json has", count - kMostOfAKind, name_of(outcome)),
          style::kDim);
    i += count;
  }
  table.line("");
  add_list("loosened", verdict.loosened, style::kYellow, table);
  add_list("warning", warnings_of(verdict), style::kYellow, table);
  add_list("note", verdict.notes, style::kDim, table);
  if (!verdict.baseline.empty()) table.line("baseline: " + verdict.baseline, style::kDim);
  const Outcome signal = verdict.signal();
  table.line(fmt::format("{}: {}",
                         signal == Outcome::pass   ? "PASS"
                         : signal == Outcome::warn ? "WARN"
                         : signal == Outcome::fail ? "FAIL"
                                                   : "ERROR",
                         headline(verdict)),
             style_of(signal));
  return table.render();
}

std::string terminal_trends(const std::vector<Trend>& trends, bool colour) {
  TextTable table("lrrrrll", colour);
  table.row({"check", "runs", "newest", "level", "noise", "history", "last step"}, style::kDim);
  for (const Trend& trend : trends) {
    std::vector<double> values;
    for (const Trend::Point& point : trend.points) values.push_back(point.value);
    const Trend::Level& level = trend.levels.back();
    table.row({trend.title, std::to_string(values.size()), format_quantity(values.back(), trend.kind),
               format_quantity(level.value, trend.kind),
               "±" + format_difference((level.high - level.low) / 2, trend.kind).substr(1), sparkline(values, 30),
               trend.levels.size() > 1 ? describe_step(trend, trend.levels.size() - 1) : ""});
  }
  return table.render();
}

}  // namespace inferbudget
