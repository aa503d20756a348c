#include "report/text_table.hpp"

#include <algorithm>

#include "report/words.hpp"

namespace inferbudget {
namespace {

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; }));
}

}  // namespace

void TextTable::row(const Strings& cells, std::string_view style) {
  Line& line = lines_.emplace_back(Line{{}, style, true});
  for (const std::string& cell : cells) line.cells.push_back(printable(cell));
  line.cells.resize(alignment_.size());
}

void TextTable::line(std::string_view text, std::string_view style) {
  lines_.push_back({{printable(text)}, style, false});
}

std::string TextTable::render() const {
  std::vector<std::size_t> widths(alignment_.size());
  std::vector<bool> is_used(alignment_.size());
  bool is_header = true;
  for (const Line& line : lines_) {
    if (!line.is_row) continue;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], std::min<std::size_t>(width_of(line.cells[i]), 70));
      is_used[i] = is_used[i] || (!is_header && !line.cells[i].empty());
    }
    is_header = false;
  }
  std::string out;
  for (const Line& line : lines_) {
    std::string text = line.is_row ? "" : line.cells[0];
    std::size_t styled = std::string::npos;
    for (std::size_t i = 0; line.is_row && i < widths.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], width_of(line.cells[i])), ' ');
      if (is_used[i]) text += "  " + (alignment_[i] == 'l' ? line.cells[i] + padding : padding + line.cells[i]);
      if (i == 0 && line.style != style::kDim) styled = text.size();
    }
    text.erase(text.find_last_not_of(' ') + 1);
    // A runner obeys a line that starts with "::".
    if (trim(text).starts_with("::")) text.insert(text.find(':'), "·");
    if (colour_ && !line.style.empty()) {
      text.insert(std::min(styled, text.size()), "\x1b[0m").insert(0, "\x1b[" + std::string(line.style) + "m");
    }
    out += text + '\n';
  }
  return out;
}

}  // namespace inferbudget
