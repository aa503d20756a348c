#include "report/markdown_sweep.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "report/words.hpp"

namespace inferbudget::markdown {
namespace {

constexpr std::size_t kMostColumns = 12;
/// A longer sweep shows its worst rows first.
constexpr std::size_t kRowsInOrder = 40;
constexpr std::size_t kMostExplained = 5;

using Row = std::vector<const Check*>;

auto filled(const Row& row) {
  return row | std::views::filter([](const Check* check) { return check != nullptr; });
}
Outcome worst_of(const Row& row) {
  return std::ranges::min(filled(row) | std::views::transform([](const Check* check) { return signal_of(*check); }));
}

/// Its labels as numbers where they are, so that 8 comes before 16.
std::vector<double> load_of(const Row& row) {
  std::vector<double> load;
  for (const auto& label : filled(row).front()->labels) load.push_back(parse_number(label.second).value_or(0));
  std::ranges::replace_if(load, [](double number) { return std::isnan(number); }, 0);
  return load;
}

std::string value_cell(const Check* check) {
  if (check == nullptr) return "";
  const std::string change = change_cell(*check);
  std::string text =
      unbroken(quantity_cell(check->value, check->kind)) + (change.empty() ? "" : " (" + unbroken(change) + ")");
  if (signal_of(*check) == Outcome::pass) return text;
  return fmt::format("{}&nbsp;{}", icon(signal_of(*check)),
                     check->outcome == Outcome::fail && !text.empty() ? "**" + text + "**" : text);
}

/// The worst check of each budget, and no more than a few.
void explain_worst(const Sweep& sweep, Page& page) {
  const auto badness = [](const Check* check) {
    return std::pair(signal_of(*check), -std::abs(check->change.value_or(0)));
  };
  Row worst;
  for (std::size_t column = 0; column < sweep.columns.size(); ++column) {
    const Row all =
        sweep.rows | std::views::transform([&](const Row& row) { return row[column]; }) | std::ranges::to<Row>();
    worst.push_back(std::ranges::min(filled(all), {}, badness));
  }
  std::ranges::stable_sort(worst, {}, badness);
  for (const Check* check : worst | std::views::take(kMostExplained)) {
    if (signal_of(*check) >= Outcome::skipped) break;
    std::string item = fmt::format("- {} **{}** {}: {}", icon(signal_of(*check)), prose(check->name, 200),
                                   code(printable(shorten(check->subject, 200))), prose(reason_of(*check)));
    for (const std::string& cause : check->causes) item += "<br>↳ " + prose(cause);
    if (const std::string line = confidence(*check); !line.empty()) item += "<br><sub>" + prose(line) + "</sub>";
    page.add(item + "\n");
  }
  page.add("\n");
}

}  // namespace

std::vector<Sweep> take_sweeps(std::vector<const Check*>& checks) {
  using Budget = std::pair<std::size_t, std::string>;
  std::map<Budget, std::map<std::string, const Check*>> by_budget;
  for (const Check* check : checks) {
    if (check->has_metric() && !check->subject.empty())
      by_budget[{check->line, check->name}].emplace(check->subject, check);
  }
  // Budgets belong together if their first load is the same.
  std::map<std::string, std::vector<const std::map<std::string, const Check*>*>> families;
  for (const auto& [budget, loads] : by_budget) {
    if (loads.size() > 1) families[loads.begin()->first].push_back(&loads);
  }
  std::vector<Sweep> sweeps;
  std::set<const Check*> taken;
  for (const auto& family : std::views::values(families)) {
    if (family.size() == 1) continue;
    for (const auto columns : family | std::views::chunk(kMostColumns)) {
      Sweep& sweep = sweeps.emplace_back();
      std::map<std::string, Row> rows;
      for (const auto* loads : columns) {
        for (const auto& [load, check] : *loads) {
          rows.try_emplace(load, columns.size()).first->second[sweep.columns.size()] = check;
          sweep.worst = std::min(sweep.worst, signal_of(*check));
          taken.insert(check);
        }
        sweep.columns.push_back(loads->begin()->second);
      }
      sweep.rows.assign_range(std::views::values(rows));
      std::ranges::stable_sort(sweep.rows, {}, load_of);
      if (sweep.rows.size() > kRowsInOrder) std::ranges::stable_sort(sweep.rows, {}, worst_of);
    }
  }
  std::erase_if(checks, [&](const Check* check) { return taken.contains(check); });
  std::ranges::stable_sort(sweeps, {}, &Sweep::worst);
  return sweeps;
}

void add_sweep(const Sweep& sweep, Page& page) {
  std::string header = "| | Series |";
  std::string rule = "|-|:-|";
  for (const Check* check : sweep.columns) {
    header += fmt::format(" {}<br><sub>{}</sub> |", cell(prose(check->name, 100)), cell(prose(limit_cell(*check))));
    rule += "-:|";
  }
  if (!page.add(header + "\n" + rule + "\n")) return;
  std::size_t shown = 0;
  for (const Row& row : sweep.rows | std::views::take(5 * kRowsInOrder)) {
    std::string line = fmt::format("| {} | {} |", icon(worst_of(row)),
                                   cell(code(printable(shorten(filled(row).front()->subject, 200)))));
    for (const Check* check : row) line += " " + cell(value_cell(check)) + " |";
    if (!page.add(line + "\n")) break;
    ++shown;
  }
  page.close(shown < sweep.rows.size()
                 ? fmt::format("\n… and {} more, which the JSON report has.\n\n", sweep.rows.size() - shown)
                 : "\n");
  explain_worst(sweep, page);
}

}  // namespace inferbudget::markdown
