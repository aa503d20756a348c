#include "parse/table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "io/bytes.hpp"
#include "parse/table_totals.hpp"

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

/// What is known once all rows are read.
struct Remainder {
  std::size_t text_lines = 0;
  bool cut_line = false;
  /// The last row, held back because it may be the totals, and its line.
  Strings last_row;
  std::size_t last_line = 0;
  /// If they are wanted.
  std::optional<ColumnSums> sums;
};

template <typename Cells>
void fill_fields(const Cells& cells, const TableLayout& layout, std::span<Value> fields) {
  for (std::size_t i = 0; i < fields.size(); ++i)
    fields[i] = Value(Value::Type::cell, cells[i], layout.decimals[i]).named(layout.columns[i]);
}

class RowParser final : public PieceParser {
 public:
  /// With no batch, it only adds up the columns.
  RowParser(const std::string& file, const TableLayout& layout, std::unique_ptr<Batch> batch, Remainder& remainder)
      : file_(file), layout_(layout), batch_(std::move(batch)), remainder_(remainder), fields_(layout.columns.size()) {
    if (remainder.sums) own_.sums.emplace();
  }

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
    if (batch_) batch_->commit(first_line);
    if (own_.sums && remainder_.sums) remainder_.sums->absorb(*own_.sums);
    remainder_.text_lines += std::exchange(own_.text_lines, 0);
    remainder_.cut_line |= own_.cut_line;
    if (!own_.last_row.empty()) remainder_.last_row = own_.last_row;
    if (!own_.last_row.empty()) remainder_.last_line = first_line + own_.last_line;
  }

 private:
  void add_row(bool is_last, bool is_unterminated) {
    const std::size_t width = layout_.columns.size();
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
    if (std::ranges::all_of(cells_, &std::string_view::empty) || std::ranges::equal(cells_, layout_.columns)) return;
    if (is_unterminated && layout_.last_line_may_be_cut && !is_whole_row()) {
      own_.cut_line = true;
    } else if (cells_.size() != width) {
      // A comment or a footer is words alone, on a finished line. Anything else may be a row that lost its end.
      const bool is_prose =
          cells_[0].starts_with('#') || (cells_.size() == 1 && width > 1 && !is_unterminated &&
                                         is_letter(cells_[0][0]) && cells_[0].contains(' ') && is_last);
      if (!is_prose) throw Error("this row has {} where the header has {}", counted(cells_.size(), "cell"), width);
      ++own_.text_lines;
    } else if (is_last && names_a_total(cells_[0])) {
      own_.last_row.assign(cells_.begin(), cells_.end());
      own_.last_line = line_;
    } else {
      fill_fields(cells_, layout_, fields_);
      if (own_.sums) own_.sums->add(fields_);
      const bool repeats_keys = std::exchange(has_added_, true);
      if (batch_) batch_->add({.whole = {Value::Type::object, fields_}, .line = line_, .repeats_keys = repeats_keys});
    }
  }

  [[nodiscard]] bool is_whole_row() const {
    if (cells_.size() != layout_.columns.size()) return false;
    const bool is_quantity = layout_.columns.back().ends_with(']');
    return !is_quantity || read_number(cells_.back(), layout_.decimals.back()).status == WrittenNumber::Status::number;
  }

  const std::string& file_;
  const TableLayout& layout_;
  std::unique_ptr<Batch> batch_;
  Remainder& remainder_;
  Remainder own_;
  std::vector<std::string_view> cells_;
  std::vector<Value> fields_;
  bool has_added_ = false;
  std::size_t line_ = 0;
  std::optional<Error> fault_;
};

Remainder read_rows(Stream& stream, const TableLayout& layout, const Pacing& pacing, const BatchMaker& make_batch,
                    bool with_sums) {
  stream.skip(layout.preamble);
  Remainder remainder{layout.title_lines};
  if (with_sums) remainder.sums.emplace();
  run_pipeline(stream, pacing, cut_rows,
               [&] { return std::make_unique<RowParser>(stream.name(), layout, make_batch(), remainder); });
  return remainder;
}

}  // namespace

Strings split_row(std::string_view line, char separator) {
  std::string padded = std::string(line).append(kPiecePadding, ' ');
  std::vector<std::string_view> cells;
  RowSplitter({padded.data(), line.size()}, separator).take(cells);
  return {cells.begin(), cells.end()};
}

Strings read_table(Stream& stream, const TableLayout& layout, const Pacing& pacing, const BatchMaker& make_batch) {
  // Sums are seldom needed, so a file that can be read again goes without them until they are.
  Remainder remainder = read_rows(stream, layout, pacing, make_batch, !stream.reopen);
  Strings notes;
  if (remainder.text_lines > 0) notes.push_back(counted(remainder.text_lines, "line") + " of text around the table");
  if (remainder.cut_line) notes.emplace_back("the last line, which is cut short");
  if (remainder.last_row.empty()) return notes;
  if (!remainder.sums) {
    Stream again = stream.reopen();
    remainder.sums = read_rows(again, layout, pacing, [] { return nullptr; }, true).sums;
  }
  std::vector<Value> fields(layout.columns.size());
  fill_fields(remainder.last_row, layout, fields);
  if (remainder.sums && remainder.sums->are_in(fields)) {
    notes.emplace_back("the row of totals");
  } else {
    const std::unique_ptr<Batch> batch = make_batch();
    batch->add({.whole = {Value::Type::object, fields}, .line = 0});
    batch->commit(remainder.last_line);
  }
  return notes;
}

}  // namespace inferbudget
