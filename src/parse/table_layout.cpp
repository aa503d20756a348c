#include <algorithm>
#include <cmath>
#include <map>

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
    // MB under a name that ends in _mb is no contradiction.
    if (own && (own->kind != unit->kind || std::abs(own->scale / unit->scale - 1) > 0.1)) return false;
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

  TableLayout layout{separator, Decimal::unknown, columns};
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

/// The mark that the cells prove, or else the one that goes with the separator.
Decimal decimal_mark(const std::vector<Row>& rows, const TableLayout& layout) {
  std::map<Decimal, std::size_t> proofs;
  bool has_commas = false;
  for (const Row& row : rows) {
    for (const std::string& cell : row.end > layout.preamble ? row.cells : Strings()) {
      const WrittenNumber number = read_number(cell, Decimal::unknown);
      if (number.status == Status::number) ++proofs[number.shows];
      has_commas = has_commas || (number.status == Status::ambiguous && cell.contains(","));
    }
  }
  if (proofs[Decimal::comma] != proofs[Decimal::point]) {
    return proofs[Decimal::comma] > proofs[Decimal::point] ? Decimal::comma : Decimal::point;
  }
  return has_commas || layout.separator == ';' ? Decimal::unknown : Decimal::point;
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
  if (best) best->decimal = decimal_mark(first_rows(head, best->separator, 300), *best);
  return best;
}

}  // namespace inferbudget
