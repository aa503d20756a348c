#include "parse/table_totals.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace inferbudget {

bool names_a_total(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return is_one_of(lower(cell), {"total", "totals", "grand total", "sum", "average", "avg", "mean"});
}

void ColumnSums::add(std::span<const Value> row) {
  columns_.resize(row.size());
  for (const auto& [column, cell] : std::views::zip(columns_, row)) {
    if (const auto number = cell.number()) column = {column.sum + *number, column.count + 1};
  }
}

void ColumnSums::absorb(ColumnSums& later) {
  columns_.resize(std::max(columns_.size(), later.columns_.size()));
  for (const auto& [column, more] : std::views::zip(columns_, later.columns_))
    column = {column.sum + more.sum, column.count + more.count};
  later.columns_.clear();
}

bool ColumnSums::are_in(std::span<const Value> row) const {
  bool has_a_sum = false;
  bool all_agree = !columns_.empty();
  for (const auto& [column, cell] : std::views::zip(columns_, row)) {
    const auto number = cell.number();
    if (!number) continue;
    // It may have been rounded to its last digit, and the cells above it too.
    const std::size_t mark = cell.text().find_last_of(".,");
    const double digit = mark == std::string_view::npos ? 1 : std::pow(0.1, cell.text().size() - mark - 1);
    const auto is = [&](double figure) { return std::abs(*number - figure) <= digit / 2 + std::abs(figure) / 200; };
    has_a_sum = has_a_sum || (is(column.sum) && column.sum != 0);
    all_agree = all_agree && (is(column.sum) || is(column.sum / column.count));
  }
  // Beside its sums, a total may have an overall rate.
  return all_agree || (has_a_sum && lower(row[0].text()).contains("total"));
}

}  // namespace inferbudget
