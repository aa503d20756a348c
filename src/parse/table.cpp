#include "parse/table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "io/bytes.hpp"

namespace inferbudget {
namespace {

/// Splits rows, in place, in text that a line break and padding follow.
class RowSplitter {
 public:
  RowSplitter(std::span<char> text, char separator)
      : at_(text.data()), end_(text.data() + text.size()), separator_(separator) {
    *end_ = '\n';
  }

  [[nodiscard]] std::string_view rest() const { return {std::min(at_, end_), end_}; }
  /// Whether the last row had no line break of its own.
  [[nodiscard]] bool ran_out() const { return at_ > end_; }

  /// Takes one row. False if a quote is never closed.
  bool take(std::vector<std::string_view>& cells) {
    cells.clear();
    do {
      at_ = after_blanks(at_);
      char* const begin = at_;
      const char* const end = *begin == '"' ? take_quoted() : at_ = find(begin, separator_);
      if (end == nullptr) return false;
      cells.push_back(trim({begin + (*begin == '"' ? 1 : 0), end}));
    } while (*at_++ != '\n');
    ++lines;
    return true;
  }

  /// How many it has taken.
  std::size_t lines = 0;

 private:
  /// The next such byte or line break.
  static char* find(char* from, char byte) {
    std::uint32_t found = 0;
    while ((found = bytes_equal(from, byte) | bytes_equal(from, '\n')) == 0) from += 16;
    return from + std::countr_zero(found);
  }

  [[nodiscard]] char* after_blanks(char* from) const {
    while (is_space(*from) && *from != '\n' && *from != separator_) ++from;
    return from;
  }

  /// Returns the end of the cell's text, in which doubled quotes have become single. A lone quote is text, unless the
  /// cell ends behind it: "5" disk".
  char* take_quoted() {
    for (char* out = ++at_;;) {
      char* const mark = find(at_, '"');
      if (mark == end_) return nullptr;
      if (out != at_) std::memmove(out, at_, static_cast<std::size_t>(mark - at_));
      out += mark - at_;
      if (char* const next = after_blanks(mark + 1); *mark == '"' && (*next == separator_ || *next == '\n')) {
        at_ = next;
        return out;
      }
      lines += *mark == '\n' ? 1 : 0;
      at_ = mark + (mark[0] == '"' && mark[1] == '"' ? 2 : 1);
      *out++ = *mark;
    }
  }

  char* at_;
  char* end_;
  char separator_;
};

/// The last line break outside quotes that has text after it, so that the file's last row is in the last piece.
std::size_t cut_rows(std::string_view text) {
  const std::size_t size = text.size();
  const std::size_t last_break = text.rfind('\n') + 1;
  text = trim_end(text);
  std::size_t quotes = count_bytes(text, '"');
  for (std::size_t end = text.size(); end > 0; --end) {
    if (text[end - 1] == '\n' && quotes % 2 == 0) return end;
    quotes -= text[end - 1] == '"' ? 1 : 0;
  }
  // No cell is this long: the quote is a stray one, as in 5" disk, or there are only blank lines.
  return size > 16'000'000 ? last_break : 0;
}

/// A spreadsheet's last line, whose numbers are no sample.
bool is_total(std::string_view cell) {
  static constexpr auto kWords = std::to_array<std::string_view>({"total", "totals", "grand total", "sum", "average"});
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(kWords, [&](std::string_view word) { return equal_ignoring_case(word, cell); });
}

struct LeftOut {
  std::size_t text_lines = 0;
  bool total = false;
  bool cut_line = false;
};

class RowParser final : public PieceParser {
 public:
  RowParser(const std::string& file, const TableLayout& layout, std::unique_ptr<Batch> batch, LeftOut& left_out)
      : file_(file),
        layout_(layout),
        batch_(std::move(batch)),
        all_left_out_(left_out),
        fields_(layout.columns.size()) {}

  void parse(const Piece& piece) override {
    const char* const last_text = piece.is_last ? trim_end(piece.text()).end() : nullptr;
    try {
      for (RowSplitter rows(piece.bytes, layout_.separator); !rows.rest().empty();) {
        line_ = rows.lines;
        if (!rows.take(cells_)) throw Error("a quote is never closed");
        add_row(piece.is_last && rows.rest().data() >= last_text, rows.ran_out());
      }
    } catch (const Error& error) {
      fault_ = error;
    }
  }

  void merge(const Piece& /*piece*/, std::size_t first_line) override {
    if (fault_) throw fault_->located({file_, first_line + line_});
    batch_->commit(first_line);
    all_left_out_.text_lines += std::exchange(left_out_.text_lines, 0);
    all_left_out_.total |= left_out_.total;
    all_left_out_.cut_line |= left_out_.cut_line;
  }

 private:
  void add_row(bool is_last, bool is_unterminated) {
    const std::size_t width = layout_.columns.size();
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
    if (std::ranges::all_of(cells_, &std::string_view::empty) || std::ranges::equal(cells_, layout_.columns)) return;
    if (is_unterminated && layout_.last_line_may_be_cut && !is_whole_row()) {
      left_out_.cut_line = true;
    } else if (cells_.size() != width) {
      // A comment or a footer is words alone, on a finished line. Anything else may be a row that lost its end.
      const bool is_prose =
          cells_[0].starts_with('#') || (cells_.size() == 1 && width > 1 && !is_unterminated &&
                                         is_letter(cells_[0][0]) && cells_[0].contains(' ') && is_last);
      if (!is_prose) throw Error("this row has {} where the header has {}", counted(cells_.size(), "cell"), width);
      ++left_out_.text_lines;
    } else if (is_last && is_total(cells_[0])) {
      left_out_.total = true;
    } else {
      for (std::size_t i = 0; i < width; ++i)
        fields_[i] = Value(Value::Type::cell, cells_[i], layout_.decimal).named(layout_.columns[i]);
      batch_->add(
          {.whole = {Value::Type::object, fields_}, .line = line_, .repeats_keys = std::exchange(has_added_, true)});
    }
  }

  [[nodiscard]] bool is_whole_row() const {
    if (cells_.size() != layout_.columns.size()) return false;
    const bool is_quantity = layout_.columns.back().ends_with(']');
    return !is_quantity || read_number(cells_.back(), layout_.decimal).status == WrittenNumber::Status::number;
  }

  const std::string& file_;
  const TableLayout& layout_;
  std::unique_ptr<Batch> batch_;
  LeftOut& all_left_out_;
  LeftOut left_out_;
  std::vector<std::string_view> cells_;
  std::vector<Value> fields_;
  bool has_added_ = false;
  std::size_t line_ = 0;
  std::optional<Error> fault_;
};

}  // namespace

Strings split_row(std::string_view line, char separator) {
  std::string padded = std::string(line).append(kPiecePadding, ' ');
  std::vector<std::string_view> cells;
  RowSplitter({padded.data(), line.size()}, separator).take(cells);
  return {cells.begin(), cells.end()};
}

Strings read_table(Stream& stream, const TableLayout& layout, const Pacing& pacing, const BatchMaker& make_batch) {
  stream.skip(layout.preamble);
  LeftOut left_out{layout.title_lines};
  run_pipeline(stream, pacing, cut_rows,
               [&] { return std::make_unique<RowParser>(stream.name(), layout, make_batch(), left_out); });
  Strings notes;
  if (left_out.text_lines > 0) notes.push_back(counted(left_out.text_lines, "line") + " of text around the table");
  if (left_out.total) notes.emplace_back("the row of totals");
  if (left_out.cut_line) notes.emplace_back("the last line, which is cut short");
  return notes;
}

}  // namespace inferbudget
