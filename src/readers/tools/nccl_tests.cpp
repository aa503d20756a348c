// A row means what the comments above it say, so the thread that cuts pieces skims those, and each piece is then read
// on its own. Only the footer shows that a test ran to its end.
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "readers/tools/nccl_lines.hpp"
#include "readers/tools/tools.hpp"

namespace inferbudget {
namespace {

using nccl::is_cell;
using nccl::Section;

/// The old layout has the largest rounding error in this column, which is no count.
double count_wrong(std::string_view word) {
  return word == "0" || word.contains("e") ? 0 : parse_number(word).value_or(0);
}

/// Turns lines into records.
class Rows {
 public:
  explicit Rows(std::unique_ptr<Batch> made) : batch(std::move(made)) {}

  void enter(const Section& at, std::string unfinished_row) {
    section = at;
    partial = std::move(unfinished_row);
    start.reset();
    line = 0;
    has_title_ = false;
  }

  /// Reads the line that the text starts with, and takes it off.
  void take_line(std::string_view& text) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const std::string_view own = nccl::without_prefix(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (own.starts_with('#')) {
      read_comment(own);
    } else if (section.is_running && !own.empty() && (own[0] <= '9' || !partial.empty())) {
      read_row(own);
    }
    line += fault.empty() ? 1 : 0;
  }

  static constexpr std::string_view kUnfinished =
      "the test that starts here did not finish: there is no 'Out of bounds values' line";

  std::unique_ptr<Batch> batch;
  Section section;
  /// Other output can break a row in two, so one that is short waits for its other half.
  std::string partial;
  /// Within the piece: the present line, and the one on which the present test starts.
  std::size_t line = 0;
  std::optional<std::size_t> start;
  std::string_view fault;
  /// The fault is with the whole test, not with the present line.
  bool test_is_at_fault = false;

 private:
  void read_comment(std::string_view text) {
    const bool was_running = section.is_running;
    const Section::Event event = section.read_comment(text);
    has_title_ = false;
    test_is_at_fault = event == Section::Event::begins && was_running;
    if (test_is_at_fault) fault = kUnfinished;
    if (event == Section::Event::begins && !was_running) start = line;
    if (event != Section::Event::passes && event != Section::Event::fails) return;
    if (!partial.empty()) fault = "a row above is incomplete";
    if (event == Section::Event::passes && !was_running) fault = "the test that ends here has no '# nThread' line";
    if (event == Section::Event::fails) emit({}, 1);
  }

  void read_row(std::string_view text) {
    Words row = splitter_.split(text);
    const std::size_t half = section.half_width;
    // Other output has colons, and so has a timestamp.
    const bool is_clean = !text.contains(":");
    const bool starts = row.size() >= 3 && is_cell(row[0]) && is_cell(row[1]) && !is_cell(row[2]) &&
                        (is_clean || !row[2].contains(":"));
    if (starts && !partial.empty()) fault = "the row above is incomplete";
    if (starts == !partial.empty()) return;
    if (!starts || !is_clean ||
        (row.size() != kLongestLead + 2 * half && row.size() != nccl::lead_of(row) + 2 * half)) {
      row = add_part(row, starts, text.contains("NCCL"));
      if (row.empty() || row.size() < nccl::lead_of(row) + 2 * half) return;
      if (row.size() > kLongestLead + 2 * half) fault = "this row has more columns than are known";
      partial.clear();
    }
    emit(row, count_wrong(row[row.size() - 2 * half + 3]) + count_wrong(row[row.size() - half + 3]));
  }

  /// Adds to `partial` the cells that a line starts with, and returns all of it; nothing if the line is no part of a
  /// row.
  Words add_part(Words words, bool starts, bool is_from_nccl) {
    std::size_t count = !starts ? 0 : words.size() > 3 && !words[3].contains(":") ? 4 : 3;
    while (count < words.size() && is_cell(words[count])) ++count;
    const bool has_more = count < words.size();
    if (count == 0 || (has_more && count < 3 && !is_from_nccl)) return {};
    const bool may_hold_cell = has_more && (is_digit(words[count][0]) || words[count].starts_with("N/A"));
    for (const std::string_view word : words.first(count)) partial.append(word).push_back(' ');
    const auto split = [&] {
      return splitter_.split({whole_row_.assign(partial).append(kPiecePadding, ' ').data(), partial.size()});
    };
    const Words row = split();
    // Other output that follows a group runs into its last cell, whose value is then lost.
    if (!may_hold_cell || (row.size() - nccl::lead_of(row)) % nccl::kGroup != nccl::kGroup - 1) return row;
    partial += "N/A ";
    return split();
  }

  /// With no row, the record is the footer's.
  void emit(Words row, double wrong) {
    const auto add = [&](std::string_view key, std::string_view cell) { fields_.add(key, {Value::Type::cell, cell}); };
    if (!std::exchange(has_title_, true)) {
      test_ = std::to_string(section.unnamed_tests);
      ranks_ = std::to_string(section.ranks);
    }
    fields_.clear();
    section.collective.empty() ? add("test", test_) : add("collective", section.collective);
    if (section.ranks > 0) add("ranks", ranks_);
    if (!row.empty()) {
      const Words out_of_place = row.last(2 * section.half_width);
      const Words in_place = row.last(section.half_width);
      add("size", row[0]);
      add("type", row[2]);
      add("time_us", out_of_place[0]);
      add("algbw_gb_s", out_of_place[1]);
      add("busbw_gb_s", out_of_place[2]);
      add("in_place_time_us", in_place[0]);
      add("in_place_busbw_gb_s", in_place[2]);
      if (!is_cell(row[3])) add("redop", row[3]);
    }
    fields_.add("wrong", wrong);
    batch->add(fields_.record(line));
  }

  static constexpr std::size_t kLongestLead = 5;

  WordSplitter splitter_;
  std::string whole_row_;
  Fields fields_;
  std::string test_;
  std::string ranks_;
  bool has_title_ = false;
};

/// What passes from one piece to the next.
struct Log {
  const std::string& file;
  BatchMaker make_batch;

  /// The section in which each piece starts, by its number.
  std::mutex mutex;
  std::map<std::size_t, Section> sections{{0, {}}};

  /// For `merge`.
  std::string partial;
  std::size_t start = 0;
};

class LogParser final : public PieceParser {
 public:
  explicit LogParser(Log& log) : log_(log), rows_(log.make_batch()) {}

  void parse(const Piece& piece) override {
    {
      const std::scoped_lock lock(log_.mutex);
      first_section_ = std::move(log_.sections.extract(piece.number).mapped());
    }
    nccl::blank_tags(piece.bytes);
    rows_.enter(first_section_, "");
    for (std::string_view text = piece.text(); !text.empty() && rows_.fault.empty();) rows_.take_line(text);
  }

  void merge(const Piece& piece, std::size_t first_line) override {
    if (!log_.partial.empty()) {
      // `parse` passed over the rest of a row that an earlier piece began.
      Rows rest(log_.make_batch());
      rest.enter(first_section_, std::exchange(log_.partial, {}));
      for (std::string_view text = piece.text(); !text.empty() && rest.fault.empty() && !rest.partial.empty();)
        rest.take_line(text);
      commit(rest, first_line);
    }
    commit(rows_, first_line);
    if (piece.is_last && rows_.section.is_running) throw Error(Place{log_.file, log_.start}, "{}", Rows::kUnfinished);
  }

 private:
  void commit(const Rows& rows, std::size_t first_line) {
    if (rows.start) log_.start = first_line + *rows.start;
    if (!rows.fault.empty())
      throw Error(Place{log_.file, rows.test_is_at_fault ? log_.start : first_line + rows.line}, "{}", rows.fault);
    log_.partial += rows.partial;
    rows.batch->commit(first_line);
  }

  Log& log_;
  Rows rows_;
  Section first_section_;
};

}  // namespace

Run read_nccl_tests(OpenedFile& file) {
  file.start();
  Log log{file.source->path, file.batches()};
  Section section;
  std::size_t pieces = 0;
  const auto cut = [&](std::string_view text) {
    const std::size_t length = text.rfind('\n') + 1;
    if (length == 0) return length;
    section.skim(text.substr(0, length));
    const std::scoped_lock lock(log.mutex);
    log.sections[++pieces] = section;
    return length;
  };
  run_pipeline(file.stream, file.pacing, cut, [&] { return std::make_unique<LogParser>(log); });
  return file.finish();
}

}  // namespace inferbudget
