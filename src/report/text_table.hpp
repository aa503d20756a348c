#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace inferbudget {

/// ANSI styles.
namespace style {
constexpr std::string_view kBold = "1";
constexpr std::string_view kDim = "2";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "32";
constexpr std::string_view kYellow = "33";
}  // namespace style

/// Lines for a terminal, with columns that line up. All text is made printable here.
class TextTable {
 public:
  /// `alignment` has an `l` or an `r` for each column.
  TextTable(std::string alignment, bool colour) : alignment_(std::move(alignment)), colour_(colour) {}

  /// A row in `style`, which for any but a dim row colours only the first cell.
  void row(const Strings& cells, std::string_view style = "");
  /// A line that does not follow the columns.
  void line(std::string_view text, std::string_view style = "");
  /// Columns that only the header fills are left out.
  [[nodiscard]] std::string render() const;

 private:
  struct Line {
    Strings cells;
    std::string_view style;
    bool is_row;
  };

  std::string alignment_;
  bool colour_;
  std::vector<Line> lines_;
};

}  // namespace inferbudget
