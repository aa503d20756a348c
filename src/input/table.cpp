#include "input/table.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <bit>

#include "input/bytes.hpp"
#include "model/error.hpp"

namespace inferbudget {
namespace {

/// libcsv, for headers, and for rows with a quote where none should be.
class QuotedRows {
 public:
  explicit QuotedRows(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  }
  ~QuotedRows() { csv_free(&parser_); }
  QuotedRows(const QuotedRows&) = delete;
  QuotedRows& operator=(const QuotedRows&) = delete;

  /// Takes one row off the front of `text`, over as many lines as it needs. False if a quote is never closed.
  bool take(std::string_view& text, std::vector<std::string_view>& cells) {
    size_ = 0;
    ended_ = false;
    while (!ended_ && !text.empty()) {
      const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
      csv_parse(&parser_, text.data(), length, on_cell, on_row, this);
      text.remove_prefix(length);
    }
    if (!ended_) csv_parse(&parser_, "\n", 1, on_cell, on_row, this);
    const bool closed = ended_;
    csv_fini(&parser_, on_cell, on_row, this);
    cells.clear();
    for (std::size_t i = 0; i < size_; ++i) {
      const std::size_t size = cells_[i].size();
      cells.push_back(trim({cells_[i].append(kPiecePadding, ' ').data(), size}));
    }
    return closed;
  }

 private:
  static void on_cell(void* text, std::size_t size, void* self) {
    auto& rows = *static_cast<QuotedRows*>(self);
    if (rows.size_ == rows.cells_.size()) rows.cells_.emplace_back();
    rows.cells_[rows.size_++].assign(size == 0 ? "" : static_cast<const char*>(text), size);
  }
  static void on_row(int /*terminator*/, void* self) { static_cast<QuotedRows*>(self)->ended_ = true; }

  csv_parser parser_{};
  Strings cells_;
  std::size_t size_ = 0;
  bool ended_ = false;
};

struct Quoted {
  /// The closing quote, or null.
  const char* end = nullptr;
  std::size_t line_breaks = 0;
  bool has_quotes = false;
};

Quoted find_quoted(const char* opening, const char* limit) {
  Quoted found;
  bool is_odd = false;
  for (const char* block = opening + 1; block < limit; block += 16) {
    const std::uint32_t quotes = bytes_equal(block, '"');
    std::uint32_t odd = quotes ^ (is_odd ? 1U : 0U);
    for (const unsigned shift : {1U, 2U, 4U, 8U}) odd ^= odd << shift;
    // It is the first odd quote that no other follows.
    const std::uint32_t closing = quotes & odd & ~bytes_equal(block + 1, '"');
    const std::uint32_t inside = (closing - 1) & ~closing;
    found.line_breaks += static_cast<std::size_t>(std::popcount(bytes_equal(block, '\n') & inside));
    found.has_quotes = found.has_quotes || (quotes & inside) != 0;
    if (closing != 0) return {block + std::countr_zero(closing), found.line_breaks, found.has_quotes};
    is_odd = (odd & 0x8000U) != 0;
  }
  return {};
}

/// In place.
std::string_view undouble_quotes(const Piece& piece, std::string_view cell) {
  char* const begin = &piece.bytes[static_cast<std::size_t>(cell.data() - piece.bytes.data())];
  char* end = begin;
  bool is_second = false;
  for (const char c : cell) {
    *end = c;
    end += is_second ? 0 : 1;
    is_second = c == '"' && !is_second;
  }
  return {begin, end};
}

/// The last line break outside quotes that has text after it, so that the file's last row is in the last piece.
std::size_t cut_rows(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  std::size_t quotes = count_bytes(text, '"');
  const std::size_t last_break = text.rfind('\n') + 1;
  for (std::size_t end = text.size(); end > 0; --end) {
    if (text[end - 1] == '\n' && quotes % 2 == 0) return end;
    quotes -= text[end - 1] == '"' ? 1 : 0;
  }
  // No cell is this long: the quote is a stray one, as in 5" disk.
  return text.size() > 16'000'000 ? last_break : 0;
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
  RowParser(const std::string& file, const TableLayout& layout, std::unique_ptr<Batch<Record>> batch, LeftOut& left_out)
      : file_(file), layout_(layout), batch_(std::move(batch)), all_left_out_(left_out), quoted_(layout.separator) {
    record_.begin();
    for (const std::string& column : layout.columns) record_.add(column, Absent{});
    record_.end();
    record_.decimal = layout.decimal;
  }

  void parse(const Piece& piece) override {
    std::string_view text = piece.text();
    piece.bytes.data()[text.size()] = '\n';

    for (line_ = 0; !text.empty();) {
      const std::string_view before = text;
      std::size_t lines = take_sound_row(text);
      if (lines == 0) {
        if (!quoted_.take(text, cells_)) fault_ = "a quote is never closed";
        lines = count_bytes(before.substr(0, before.size() - text.size()), '\n');
      } else {
        for (const std::size_t cell : escaped_) {
          if (is_wanted(cell)) cells_[cell] = undouble_quotes(piece, cells_[cell]);
        }
      }
      if (fault_.empty()) add_row(piece.is_last && trim(text).empty(), text.empty() && !before.ends_with('\n'));
      if (!fault_.empty()) return;
      line_ += lines;
    }
  }

  void merge(const Piece& /*piece*/, std::size_t first_line) override {
    if (!fault_.empty()) throw Error("{}:{}: {}", file_, first_line + line_, fault_);
    batch_->commit(first_line);
    all_left_out_.text_lines += std::exchange(left_out_.text_lines, 0);
    all_left_out_.total |= left_out_.total;
    all_left_out_.cut_line |= left_out_.cut_line;
  }

 private:
  /// Splits a row whose quotes are where they should be, and counts its lines; 0 for any other.
  /// A line break follows the piece.
  std::size_t take_sound_row(std::string_view& text) {
    cells_.clear();
    escaped_.clear();
    std::size_t lines = 1;
    const char* begin = text.data();
    for (const char* block = begin;;) {
      std::uint32_t ends = bytes_equal(block, layout_.separator) | bytes_equal(block, '\n');
      const char* next_block = block + 16;
      for (; ends != 0; ends &= ends - 1) {
        const char* end = block + std::countr_zero(ends);
        std::string_view cell = trim({begin, end});
        if (cell.starts_with('"') && cell.find('"', 1) == cell.size() - 1) {
          cell = trim(cell.substr(1, cell.size() - 2));
        } else if (cell.starts_with('"')) {
          const Quoted quoted = find_quoted(cell.data(), text.data() + text.size());
          if (quoted.end == nullptr) return 0;
          for (end = quoted.end + 1; is_space(*end) && *end != '\n' && *end != layout_.separator;) ++end;
          if (*end != layout_.separator && *end != '\n') return 0;
          cell = trim({cell.data() + 1, quoted.end});
          if (quoted.has_quotes) escaped_.push_back(cells_.size());
          lines += quoted.line_breaks;
          next_block = end + 1;
          ends = 1;
        }
        cells_.emplace_back(cell.data(), cell.size());
        begin = end + 1;
        if (*end != '\n') continue;
        text.remove_prefix(std::min(text.size(), static_cast<std::size_t>(begin - text.data())));
        return lines;
      }
      block = next_block;
    }
  }

  /// A column's own name counts too, since a row that repeats the header is left out.
  bool is_wanted(std::size_t column) {
    while (wanted_.size() < layout_.columns.size()) {
      const std::string& name = layout_.columns[wanted_.size()];
      wanted_.push_back(contains(name, "\"") || batch_->wants(name, 1));
    }
    return column < wanted_.size() && wanted_[column];
  }

  void add_row(bool is_last, bool is_unterminated) {
    const std::size_t width = layout_.columns.size();
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
    const auto is_empty = [](std::string_view cell) { return cell.empty(); };
    if (std::ranges::all_of(cells_, is_empty) || std::ranges::equal(cells_, layout_.columns)) return;
    if (is_unterminated && layout_.last_line_may_be_cut && !is_whole_row()) {
      left_out_.cut_line = true;
    } else if (cells_.size() != width) {
      // A comment or a footer is words alone, on a finished line. Anything else may be a row that lost its end.
      const bool is_prose =
          cells_[0].starts_with('#') || (cells_.size() == 1 && width > 1 && !is_unterminated &&
                                         is_letter(cells_[0][0]) && contains(cells_[0], " ") && is_last);
      if (!is_prose)
        fault_ = fmt::format("this row has {} where the header has {}", counted(cells_.size(), "cell"), width);
      ++left_out_.text_lines;
    } else if (is_last && is_total(cells_[0])) {
      left_out_.total = true;
    } else {
      record_.assign(cells_);
      record_.line = line_;
      batch_->add(record_);
    }
  }

  [[nodiscard]] bool is_whole_row() const {
    if (cells_.size() != layout_.columns.size()) return false;
    const bool is_quantity = layout_.columns.back().ends_with(']');
    return !is_quantity || read_number(cells_.back(), layout_.decimal).status == WrittenNumber::Status::number;
  }

  const std::string& file_;
  const TableLayout& layout_;
  std::unique_ptr<Batch<Record>> batch_;
  LeftOut& all_left_out_;
  LeftOut left_out_;
  QuotedRows quoted_;
  std::vector<std::string_view> cells_;
  /// Those of the cells that have doubled quotes.
  std::vector<std::size_t> escaped_;
  std::vector<bool> wanted_;
  Record record_;
  std::size_t line_ = 0;
  std::string fault_;
};

}  // namespace

Strings split_row(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  QuotedRows rows(separator);
  rows.take(line, cells);
  return {cells.begin(), cells.end()};
}

Strings read_table(Stream& stream, const TableLayout& layout, const Pacing& pacing,
                   const BatchMaker<Record>& make_batch) {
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
