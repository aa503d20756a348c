#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/report.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

std::string_view icon(Outcome outcome) {
  static constexpr auto kIcons = std::to_array<std::string_view>({"🚫", "❌", "⚠️", "❔", "☑️", "⏭️", "✅"});
  return kIcons.at(static_cast<std::size_t>(outcome));
}

std::string fence_for(std::string_view text, std::size_t shortest) {
  std::string fence(shortest, '`');
  while (text.contains(fence)) fence += '`';
  return fence;
}

std::string code(std::string_view text) {
  const std::string fence = fence_for(text, 1);
  const std::string_view gap = fence.size() > 1 ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, gap, text);
}

/// Whether Markdown and GitHub leave a word alone: no markup, mention, link, reference or emoji code.
bool is_inert(std::string_view word) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("%+-.,;'/()=").contains(c) ||
           static_cast<unsigned char>(c) > 127;
  };
  const std::string lowered = lower(word);
  return std::ranges::all_of(word, is_plain) && !lowered.contains("www.") && !lowered.contains("gh-");
}

/// Any text as a line of prose. Words that could be more than text go into code spans.
std::string prose(std::string_view text, std::size_t most_bytes = 400) {
  const std::string line = printable(shorten(text, most_bytes));
  Strings words;
  for (std::string_view word : split(line, ' ')) {
    const std::size_t end = word.find_last_not_of(",;:") + 1;
    const std::string_view punctuation = word.substr(end);
    word = word.substr(0, end);
    if (!word.empty() || !punctuation.empty())
      words.push_back((is_inert(word) ? std::string(word) : code(word)).append(punctuation));
  }
  return join(words, " ");
}

/// Within a table a bar ends the cell, even in a code span.
std::string cell(const std::string& markdown) { return replace_all(replace_all(markdown, "\\|", "\\ |"), "|", "\\|"); }
std::string unbroken(const std::string& text) { return replace_all(prose(text), " ", "&nbsp;"); }

/// Adds text while it fits, keeping room for the closing lines.
class Page {
 public:
  explicit Page(std::size_t most_bytes) : room_(most_bytes - std::min<std::size_t>(most_bytes, 1500)) {}

  bool add(const std::string& text) {
    if (text_.size() + text.size() > room_) return false;
    text_ += text;
    return true;
  }
  /// For the few short lines that close what was opened.
  void close(const std::string& text) { text_ += text; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::size_t room_;
  std::string text_;
};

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
        check->outcome != Outcome::pass &&
        (!is_failure || !check->value ||
         (check->limit_broken_by(check->value) && check->limit_broken_by(check->baseline)) || check->line == 0);
    if (needs_reason) about += "<br>" + prose(check->reason);
    for (const std::string& cause : check->causes) about += "<br>↳ " + prose(cause);
    if (const std::string line = confidence(*check); !line.empty()) about += "<br><sub>" + prose(line) + "</sub>";
    std::string row = fmt::format("| {} | {} | {} | {} |", icon(check->outcome), cell(about),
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
                 ? fmt::format("\n… and {} more, which the JSON and HTML reports have.\n\n", checks.size() - shown)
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
  for (const Check* check : by_importance(verdict)) {
    if (check->has_metric() || ++problems > 10) {
      (check->outcome == Outcome::pass || check->outcome == Outcome::skipped ? folded : open).push_back(check);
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
  if (!verdict.baseline.empty()) page.add(fmt::format("Baseline: {}\n\n", prose(verdict.baseline)));

  Strings notes = warnings_of(verdict);
  notes.insert(notes.end(), verdict.notes.begin(), verdict.notes.end());
  if (!folded.empty()) {
    const std::size_t skipped = verdict.count(Outcome::skipped);
    Strings summary;
    if (folded.size() > skipped) summary.push_back(fmt::format("{} passed", folded.size() - skipped));
    if (skipped > 0) summary.push_back(fmt::format("{} skipped", skipped));
    page.close(fmt::format("<details><summary>{}</summary>\n\n", join(summary)));
    add_table(folded, page);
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
