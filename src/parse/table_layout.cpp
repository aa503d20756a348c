#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "parse/table.hpp"

namespace inferbudget {
namespace {

using Status = WrittenNumber::Status;

struct Row {
  Strings cells;
  /// The offset of the next line.
  std::size_t end = 0;

  [[nodiscard]] std::size_t filled() const {
    return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
  }
  /// Whether a cell is a number in digits. A column may well be called "No".
  [[nodiscard]] bool has_figures() const {
    return std::ranges::any_of(cells, [](const std::string& cell) {
      return std::ranges::any_of(cell, is_digit) && read_number(cell, Decimal::point).status == Status::number;
    });
  }
  [[nodiscard]] std::size_t numbers() const {
    return static_cast<std::size_t>(std::ranges::count_if(
        cells, [](const std::string& cell) { return read_number(cell, Decimal::point).status == Status::number; }));
  }
};

std::vector<Row> first_rows(std::string_view head, char separator, std::size_t most) {
  std::vector<Row> rows;
  for (std::size_t begin = 0, end = 0; begin < head.size() && rows.size() < most; begin = end) {
    do {  // A quoted cell may hold line breaks.
      end = std::min(head.find('\n', end), head.size() - 1) + 1;
    } while (end < head.size() && end - begin < 65'536 && count_bytes(head.substr(begin, end - begin), '"') % 2 == 1);
    Row row{split_row(head.substr(begin, end - begin), separator), end};
    if (row.filled() > 0) rows.push_back(std::move(row));
  }
  return rows;
}

/// Takes a row of units, such as `ms` or `[MiB]`, into the names that have none. False if it is no such row.
bool add_units(const Row& row, const Row& data, Strings& columns) {
  Strings named = columns;
  for (std::size_t i = 0; i < std::min({row.cells.size(), data.cells.size(), named.size()}); ++i) {
    std::string text = row.cells[i];
    std::erase_if(text, [](char c) { return std::string_view("()[]").contains(c); });
    if (is_missing(text)) continue;
    const auto unit = parse_unit(text);
    const auto own = parse_field_name(named[i]).unit;
    if (!unit || read_number(data.cells[i], Decimal::point).status == Status::other_text) return false;
    if (own && !agree(*own, *unit)) return false;
    if (!own) named[i] += " (" + text + ")";
  }
  columns = named;
  return std::ranges::any_of(row.cells, [](const std::string& cell) { return !is_missing(cell); });
}

/// The header is the last line of names above the first line that has numbers and is as wide as the rest.
std::optional<TableLayout> layout_with(const std::vector<Row>& rows, char separator, const Strings& columns) {
  std::map<std::size_t, std::size_t> widths;
  for (const Row& row : rows) widths[row.cells.size()] += row.numbers() > 0 ? 1 : 0;
  std::size_t width = 0;
  for (const auto& [cells, count] : widths) width = width == 0 || count >= widths[width] ? cells : width;
  const auto is_full = [&](const Row& row) { return row.cells.size() + 1 >= width && 2 * row.filled() >= width; };
  const auto is_comment = [](const Row& row) { return row.cells[0].starts_with('#') && row.numbers() > 0; };
  const auto is_data = [&](const Row& row) {
    return row.cells.size() == width && row.numbers() > 0 && !is_comment(row);
  };
  const auto is_names = [&](const Row& row) { return is_full(row) && !row.has_figures(); };
  auto first_names = std::ranges::find_if(rows, is_names);
  if (!columns.empty() && std::any_of(rows.begin(), first_names, is_data)) first_names = rows.end();
  const auto data = std::find_if(first_names == rows.end() ? rows.begin() : first_names + 1, rows.end(), is_data);
  if (data == rows.end()) return std::nullopt;

  TableLayout layout{separator, columns};
  // A row of failures has no numbers either, so of several lines of text the fullest and first is the header.
  auto header = first_names;
  for (auto row = first_names; row < data; ++row) {
    if (is_names(*row) && (width == 1 ? !is_missing(row->cells[0]) : row->filled() > header->filled())) header = row;
  }
  if (header == rows.end()) return layout;
  if (columns.empty()) layout.columns = header->cells;
  layout.columns[0] = trim(std::string_view(layout.columns[0]).substr(layout.columns[0].starts_with('#') ? 1 : 0));
  layout.preamble = header->end;
  layout.title_lines = static_cast<std::size_t>(header - rows.begin());
  if (header + 1 < data && add_units(header[1], *data, layout.columns)) layout.preamble = header[1].end;
  return layout;
}

/// What a column's cells say of the decimal mark.
struct Marks {
  std::map<Decimal, std::size_t> proofs;
  /// Cells such as 1,234 and 1.234.
  bool has_commas = false;
  bool has_points = false;

  void note(const std::string& cell) {
    const WrittenNumber number = read_number(cell, Decimal::unknown);
    if (number.status == Status::number) ++proofs[number.shows];
    if (number.status == Status::ambiguous) (cell.contains(',') ? has_commas : has_points) = true;
  }
  Decimal proven() {
    if (proofs[Decimal::comma] == proofs[Decimal::point]) return Decimal::unknown;
    return proofs[Decimal::comma] > proofs[Decimal::point] ? Decimal::comma : Decimal::point;
  }
};

/// A column goes by its own cells, or else by the separator. Commas elsewhere may be lists, such as "0,1", so they
/// count only where semicolons say the same.
std::vector<Decimal> decimal_marks(const std::vector<Row>& rows, const TableLayout& layout) {
  std::vector<Marks> columns(layout.columns.size());
  Marks all;
  for (const Row& row : rows) {
    if (row.end <= layout.preamble) continue;
    for (const auto& [column, cell] : std::views::zip(columns, row.cells)) {
      column.note(cell);
      all.note(cell);
    }
  }
  const auto mark_of = [&](Marks& column) {
    if (column.proven() != Decimal::unknown) return column.proven();
    if (all.proven() == Decimal::point)
      return column.has_commas && all.proofs[Decimal::comma] > 0 ? Decimal::unknown : Decimal::point;
    if (layout.separator == ';') return column.has_points ? Decimal::unknown : all.proven();
    return column.has_commas ? Decimal::unknown : Decimal::point;
  };
  return columns | std::views::transform(mark_of) | std::ranges::to<std::vector>();
}

}  // namespace

std::optional<TableLayout> sniff_table(std::string_view head, const Strings& columns) {
  std::optional<TableLayout> best;
  std::pair<bool, std::size_t> best_fit;
  for (const char separator : {'\t', ';', '|', ','}) {
    const std::vector<Row> rows = first_rows(head, separator, 40);
    const auto layout = layout_with(rows, separator, columns);
    if (!layout) continue;
    // Decimal commas split rows but not the header, so the separator is the one that gives the most names.
    const std::pair fit(layout->preamble > 0,
                        layout->preamble > 0 && columns.empty() ? layout->columns.size() : rows.back().cells.size());
    if (!best || fit > best_fit) std::tie(best, best_fit) = std::tie(layout, fit);
  }
  if (best) best->decimals = decimal_marks(first_rows(head, best->separator, 300), *best);
  return best;
}

}  // namespace inferbudget
