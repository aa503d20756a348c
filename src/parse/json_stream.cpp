// Pieces are cut where a record seems to end. A piece that starts between records and parses also ends between records,
// so a wrong guess cannot go unseen: such a piece, or one with a fault in it, is cut again by the scanner in its turn,
// and so are those after it until one ends between records.
#include "parse/json_stream.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/limits.hpp"
#include "parse/json_scan.hpp"

namespace inferbudget {
namespace {

/// Cuts behind a `}` that a `{` follows. A line break between them, or in an array an object that opens as the first
/// did, makes it less likely that they lie inside a record.
std::size_t cut_records(JsonLayout layout, std::string_view text) {
  const std::size_t first = std::min(text.find('{'), text.size());
  const std::string_view opening = text.substr(first, std::min(text.find(':', first) - first, 64UZ));
  std::size_t guess = 0;
  for (std::string_view before = text; const void* const next = memrchr(before.data(), '{', before.size());) {
    const std::string_view from_here =
        text.substr(static_cast<std::size_t>(static_cast<const char*>(next) - text.data()));
    before = trim_end({text.data(), from_here.data()});
    const bool has_comma = before.ends_with(',');
    if (has_comma) before = trim_end(before.substr(0, before.size() - 1));
    if (!before.ends_with('}') || (layout != JsonLayout::objects && !has_comma)) continue;
    const std::string_view gap(before.end(), from_here.begin());
    if (layout == JsonLayout::objects ? gap.contains('\n') && !has_comma : from_here.starts_with(opening))
      return before.size();
    guess = std::max(guess, before.size());
  }
  // Rather than hold more and more, take any cut that splits no number.
  if (text.size() > 8 * limits::kMiB) return guess > 0 ? guess : text.find_last_of(",\n") + 1;
  return layout == JsonLayout::objects ? 0 : guess;
}

/// Takes text that may start or end anywhere, finds its values exactly, and parses them one by one.
class Recutter {
 public:
  Recutter(std::string file, JsonLayout layout, const BatchMaker& make_batch)
      : place_{std::move(file)}, layout_(layout), make_batch_(make_batch) {}

  [[nodiscard]] bool is_between_records() const { return value_.empty() && !ending.is_closed; }

  void feed(std::string_view text, bool is_last, std::size_t first_line) {
    if (!batch_) batch_ = make_batch_();
    for (line_ = first_line; !text.empty() && (!ending.is_closed || layout_ != JsonLayout::member);) {
      const std::string_view before = text;
      value_.empty() ? take_between(text) : take_inside(text);
      line_ += count_bytes(before.substr(0, before.size() - text.size()), '\n');
    }
    ending.tail += text;
    if (std::max(value_.size(), ending.tail.size()) > limits::kRecordBytes) refuse_long_record(place_.file);
    if (is_last && !scanner_.is_at_top()) throw Error(place_, "this record is cut short, or lacks a quote or bracket");
    if (is_last && !value_.empty()) finish_value();
    batch_->commit(first_line);
  }

  JsonEnding ending;

 private:
  void take_between(std::string_view& text) {
    const std::size_t gap = std::min(text.find_first_not_of(" \t\r\n,"), text.size());
    if (gap > 0) return text.remove_prefix(gap);
    place_.line = line_;
    const char next = text[0];
    if (ending.is_closed && next != '[') throw Error(place_, "text follows the end of the array");
    if (layout_ == JsonLayout::objects && next != '{') throw Error(place_, "expected a {{record}}");
    if (!ending.is_closed && next != ']') return take_inside(text);
    ending = {next == ']', "", line_};
    text.remove_prefix(1);
  }

  void take_inside(std::string_view& text) {
    const char first = value_.empty() ? text[0] : value_[0];
    const bool is_scalar = first != '{' && first != '[';
    // A scalar runs to a comma or a bracket that is not in its quotes.
    const std::size_t size = is_scalar ? std::min(text.find_first_of(",]"), text.size()) : text.size();
    if (size == 0 && scanner_.is_at_top()) return finish_value();
    std::string_view rest = text.substr(0, std::max(size, 1UZ));
    while (scanner_.take_bracket(rest) != 0 && (is_scalar || !scanner_.is_at_top())) {
      if (scanner_.depth() > limits::kJsonDepth)
        throw Error(place_, "this record is nested more than {} levels deep", limits::kJsonDepth);
    }
    value_.append(text.data(), rest.data());
    text.remove_prefix(static_cast<std::size_t>(rest.data() - text.data()));
    if (!is_scalar && scanner_.is_at_top()) finish_value();
  }

  void finish_value() {
    try {
      batch_->add({parser_.parse(std::exchange(value_, {}), place_)});
    } catch (const Error& error) {
      throw error.located(place_);
    }
  }

  /// Where the present value starts.
  Place place_;
  JsonLayout layout_;
  const BatchMaker& make_batch_;
  std::unique_ptr<Batch> batch_;
  JsonParser parser_;
  JsonScanner scanner_;
  std::string value_;
  std::size_t line_ = 0;
};

class JsonPieceParser final : public PieceParser {
 public:
  JsonPieceParser(JsonLayout layout, const BatchMaker& make_batch, Recutter& recutter)
      : layout_(layout), make_batch_(make_batch), recutter_(recutter) {}

  void parse(const Piece& piece) override {
    if (!batch_) batch_ = make_batch_();
    const JsonParser::Visit add = [&](const Record& record) { batch_->add(record); };
    left_.reset();
    // In an array, a piece starts at the `[` or at a comma. It is parsed as an array of its own.
    const std::string_view text = trim(piece.text());
    char* const start = piece.bytes.data() + (text.data() - piece.bytes.data());
    const char first = *start;
    try {
      if (layout_ == JsonLayout::objects) {
        if (parser_.visit_objects(text, add)) left_ = "";
      } else if (first == (piece.number == 0 ? '[' : ',')) {
        *start = '[';
        piece.bytes.data()[piece.bytes.size()] = ']';
        const auto rest = parser_.visit_elements({start, piece.bytes.data() + piece.bytes.size() + 1}, add);
        // What is left is the real `]` and all after it.
        if (rest)
          left_ = rest->empty() ? "" : piece.text().substr(trim_end({piece.bytes.data(), rest->data()}).size() - 1);
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the recutter meets it again, unless a wrong cut made it.
    }
    *start = first;
  }

  void merge(const Piece& piece, std::size_t first_line) override {
    std::string_view text = piece.text();
    if (left_ && recutter_.is_between_records()) {
      batch_->commit(first_line);
      if (left_->empty()) return;
      first_line += count_bytes(text.substr(0, text.size() - left_->size()), '\n');
      text = *left_;
    } else {
      batch_.reset();
      if (piece.number == 0 && layout_ != JsonLayout::objects) text.remove_prefix(1);
    }
    recutter_.feed(text, piece.is_last, first_line);
  }

 private:
  JsonLayout layout_;
  const BatchMaker& make_batch_;
  Recutter& recutter_;
  std::unique_ptr<Batch> batch_;
  JsonParser parser_;
  /// The end of the piece that is no record; no value if the piece did not parse.
  std::optional<std::string_view> left_;
};

}  // namespace

JsonEnding read_json(Stream& stream, JsonLayout layout, const Pacing& pacing, const BatchMaker& make_batch) {
  Recutter recutter(stream.name(), layout, make_batch);
  run_pipeline(stream, pacing, std::bind_front(cut_records, layout),
               [&] { return std::make_unique<JsonPieceParser>(layout, make_batch, recutter); });
  return std::move(recutter.ending);
}

}  // namespace inferbudget
