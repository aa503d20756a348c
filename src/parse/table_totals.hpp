#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "parse/value.hpp"

namespace inferbudget {

/// Whether a row that starts with this cell might be a spreadsheet's row of totals.
bool names_a_total(std::string_view cell);

/// The sums of a table's columns, to tell a row of totals from an operation called "sum".
class ColumnSums {
 public:
  void add(std::span<const Value> row);
  /// Leaves `later` empty.
  void absorb(ColumnSums& later);
  [[nodiscard]] bool are_in(std::span<const Value> row) const;

 private:
  struct Column {
    double sum = 0;
    double count = 0;
  };
  std::vector<Column> columns_;
};

}  // namespace inferbudget
