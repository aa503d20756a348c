#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "io/pipeline.hpp"
#include "parse/record.hpp"

namespace inferbudget {

/// How a CSV or TSV file is written.
struct TableLayout {
  char separator = ',';
  /// Empty if the file starts with data and no names were given.
  Strings columns;
  /// One for each column.
  std::vector<Decimal> decimals;
  /// The bytes before the first row: titles, comments and the header.
  std::size_t preamble = 0;
  std::size_t title_lines = 0;
  /// A logger that is killed leaves half a line.
  bool last_line_may_be_cut = false;
};

/// Finds the separator, the header and the decimal marks in a file's head. `columns` names those of a headerless file.
std::optional<TableLayout> sniff_table(std::string_view head, const Strings& columns);

/// The cells of one row, without quotes and the spaces around them.
Strings split_row(std::string_view line, char separator);

/// Hands every row to a batch, in parallel. Returns notes on the rows that it left out.
Strings read_table(Stream& stream, const TableLayout& layout, const Pacing& pacing, const BatchMaker& make_batch);

}  // namespace inferbudget
