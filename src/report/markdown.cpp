#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "report/markdown_sweep.hpp"
#include "report/markdown_text.hpp"
#include "report/report.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

using namespace markdown;

void add_table(const std::vector<const Check*>& checks, Page& page) {
  if (checks.empty()) return;
  const bool compares = std::ranges::any_of(checks, [](const Check* check) { return check->baseline.has_value(); });
  const bool has_history =
      std::ranges::any_of(checks, [](const Check* check) { return !history_sparkline(*check).empty(); });
  page.close(fmt::format("| | Check | Value | Limit |{}{}\n|-|:-|-:|:-|{}{}\n", compares ? " Baseline | Change |" : "",
                         has_history ? " History |" : "", compares ? "-:|-:|" : "", has_history ? ":-|" : ""));
  std::size_t shown = 0;
  for (const Check* check : checks) {
    const bool is_failure = check->outcome == Outcome::fail;
    const auto strong = [&](const std::string& text) {
      return is_failure && !text.empty() ? "**" + text + "**" : text;
    };
    std::string about = strong(prose(check->name, 200));
    if (!check->subject.empty()) about += " " + code(printable(shorten(check->subject, 200)));
    // The cells already say why a written budget failed, but not that the baseline breaks it too.
    const bool needs_reason =
        signal_of(*check) != Outcome::pass &&
        (!is_failure || !check->value ||
         (check->limit_broken_by(check->value) && check->limit_broken_by(check->baseline)) || check->line == 0);
    if (needs_reason) about += "<br>" + prose(reason_of(*check));
    for (const std::string& cause : check->causes) about += "<br>↳ " + prose(cause);
    if (const std::string line = confidence(*check); !line.empty()) about += "<br><sub>" + prose(line) + "</sub>";
    std::string row = fmt::format("| {} | {} | {} | {} |", icon(signal_of(*check)), cell(about),
                                  strong(unbroken(quantity_cell(check->value, check->kind))),
                                  cell(replace_all(unbroken(limit_cell(*check)), ",&nbsp;", ", ")));
    if (compares)
      row += fmt::format(" {} | {} |", unbroken(quantity_cell(check->baseline, check->kind)),
                         strong(unbroken(change_cell(*check))));
    if (has_history) row += fmt::format(" {} |", history_sparkline(*check));
    if (!page.add(row + "\n")) break;
    ++shown;
  }
  page.close(shown < checks.size()
                 ? fmt::format("\n… and {} more, which the JSON report has.\n\n", checks.size() - shown)
                 : "\n");
}

void add_list(const Strings& lines, std::string_view prefix, Page& page) {
  std::size_t shown = 0;
  // A list item that starts with a number or a dash would become a list of its own.
  const auto item = [](const std::string& line) {
    return is_letter(line[0]) || line[0] == '`' ? line : "&#8203;" + line;
  };
  while (shown < std::min<std::size_t>(lines.size(), 20) &&
         page.add(fmt::format("{}- {}\n", prefix, item(prose(lines[shown])))))
    ++shown;
  if (shown < lines.size()) page.close(fmt::format("{}- and {} more\n", prefix, lines.size() - shown));
}

}  // namespace

std::string markdown_report(const Verdict& verdict, std::size_t most_bytes) {
  Page page(most_bytes);
  page.close(fmt::format("### {} inferbudget{}: {}\n\n", icon(verdict.signal()),
                         verdict.key.empty() ? "" : " " + code(printable(shorten(verdict.key, 80))),
                         headline(verdict)));
  if (!verdict.loosened.empty()) {
    page.close("> [!WARNING]\n> **This change loosens the budget.**\n");
    add_list(verdict.loosened, "> ", page);
    page.close("\n");
  }
  std::vector<const Check*> open;
  std::vector<const Check*> folded;
  std::size_t problems = 0;
  std::vector<const Check*> checks = by_importance(verdict);
  const std::vector<Sweep> sweeps = take_sweeps(checks);
  const auto quiet = std::ranges::find_if(sweeps, [](const Sweep& sweep) { return sweep.worst >= Outcome::skipped; });
  for (const Check* check : checks) {
    if (check->has_metric() || ++problems > 10) {
      (signal_of(*check) >= Outcome::skipped ? folded : open).push_back(check);
      continue;
    }
    Strings lines;
    const std::string reason = shorten(check->reason, 1000);
    for (const std::string_view line : split(reason, '\n')) lines.push_back(printable(line));
    // The indent keeps a line from being a workflow command when the report is printed.
    const std::string text = replace_all(join(lines, "\n"), "::", ": :");
    page.add(fmt::format("{0}text\n{1}\n{0}\n\n", fence_for(text, 3), text));
  }
  add_table(open, page);
  std::for_each(sweeps.begin(), quiet, [&](const Sweep& sweep) { add_sweep(sweep, page); });
  if (!verdict.baseline.empty()) page.add(fmt::format("Baseline: {}\n\n", prose(verdict.baseline)));

  Strings notes = warnings_of(verdict);
  notes.insert(notes.end(), verdict.notes.begin(), verdict.notes.end());
  std::vector<const Check*> inside = folded;
  for (const Sweep& sweep : std::span(quiet, sweeps.end())) inside.append_range(sweep.rows | std::views::join);
  std::erase(inside, nullptr);
  if (!inside.empty()) {
    const auto skipped = static_cast<std::size_t>(std::ranges::count(inside, Outcome::skipped, &Check::outcome));
    Strings summary;
    if (inside.size() > skipped) summary.push_back(fmt::format("{} passed", inside.size() - skipped));
    if (skipped > 0) summary.push_back(fmt::format("{} skipped", skipped));
    page.close(fmt::format("<details><summary>{}</summary>\n\n", join(summary)));
    add_table(folded, page);
    std::for_each(quiet, sweeps.end(), [&](const Sweep& sweep) { add_sweep(sweep, page); });
    page.close("</details>\n");
  }
  if (!notes.empty()) {
    page.close(fmt::format("<details><summary>{}</summary>\n\n", counted(notes.size(), "note")));
    add_list(notes, "", page);
    page.close("\n</details>\n");
  }
  return page.text();
}

}  // namespace inferbudget
