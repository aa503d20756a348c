// Pieces are cut where a record seems to end, and parsed whole as one array. A piece that starts between records and
// parses also ends between records, so a wrong guess cannot go unseen: such a piece, or one with a fault in it, goes
// through the exact scanner in its turn, and so do those after it until one ends between records again.
#include "input/json.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <vector>

#include "input/json_text.hpp"
#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace inferbudget {
namespace {

static_assert(kPiecePadding > simdjson::SIMDJSON_PADDING);
constexpr std::size_t kNone = std::string_view::npos;

/// Whether a line break has `}` before it and `{` after it. Inside one JSON value, that cannot be.
bool parts_records(std::string_view text, std::size_t line_break) {
  std::size_t before = line_break;
  while (before > 0 && is_space(text[before - 1]) && text[before - 1] != '\n') --before;
  if (before == 0 || text[before - 1] != '}') return false;
  std::size_t after = line_break;
  while (after < text.size() && is_space(text[after])) ++after;
  return after < text.size() && text[after] == '{';
}

std::size_t last_of(std::string_view text, char byte) {
  const auto* const found = static_cast<const char*>(memrchr(text.data(), byte, text.size()));
  return found == nullptr ? kNone : static_cast<std::size_t>(found - text.data());
}

std::size_t cut_sequence(std::string_view text) {
  for (std::size_t at = last_of(text, '\n'); at != kNone; at = last_of(text.substr(0, at), '\n')) {
    if (parts_records(text, at)) return at;
  }
  return 0;
}

/// Cuts at a `},{`. One where the next object opens as the first did is less likely to lie inside a record.
std::size_t cut_elements(std::string_view text) {
  const std::size_t first = text.find('{');
  if (first == kNone) return 0;
  const std::string_view opening = text.substr(first, std::min(text.find(':', first) - first, std::size_t{64}));
  std::size_t fallback = 0;
  for (std::size_t at = last_of(text, '{'); at != kNone && at > first; at = last_of(text.substr(0, at), '{')) {
    const std::string_view before = trim(text.substr(first, at - first));
    if (!before.ends_with(',') || !trim(before.substr(0, before.size() - 1)).ends_with('}')) continue;
    if (text.substr(at).starts_with(opening)) return first + before.size();
    fallback = std::max(fallback, first + before.size());
    if (fallback - at > 16'384 && fallback > at) break;
  }
  return fallback;
}

/// Takes text that may start or end anywhere, finds its values exactly, and parses them one by one.
class ExactReader {
 public:
  ExactReader(std::string file, JsonLayout layout, const BatchMaker<Json>& make_batch)
      : file_(std::move(file)), layout_(layout), make_batch_(make_batch) {}

  [[nodiscard]] bool is_between_records() const { return value_.empty() && !ending_.closed; }
  JsonEnding take_ending() { return std::move(ending_); }

  void feed(const Piece& piece, std::size_t first_line) {
    if (!batch_) batch_ = make_batch_();
    std::size_t line = first_line;
    std::string_view text = piece.text();
    for (; !text.empty() && !ending_.closed; text.remove_prefix(1)) {
      take(text.front(), line);
      line += text.front() == '\n' ? 1 : 0;
    }
    ending_.tail += text;
    if (std::max(value_.size(), ending_.tail.size()) > limits::kRecordBytes) refuse_long_record(file_);
    if (piece.is_last && !value_.empty()) {
      if (!scanner_.at_top()) throw Error("{}:{}: this record is cut short, or lacks a quote or bracket", file_, line_);
      finish_value();
    }
    batch_->commit(first_line);
  }

 private:
  void take(char c, std::size_t line) {
    if (scanner_.at_top() && (is_space(c) || c == ',' || c == ']')) {
      if (!value_.empty()) finish_value();
      if (c == ']' && layout_ == JsonLayout::sequence) throw Error("{}:{}: a ']' closes nothing", file_, line);
      if (c == ']') ending_ = {true, "", line};
      return;
    }
    if (value_.empty()) line_ = line;
    value_ += c;
    if (scanner_.take(c) && (c == '}' || c == ']') && scanner_.at_top()) finish_value();
  }

  void finish_value() {
    const Json value = parser_.parse(std::exchange(value_, {}), file_, line_);
    if (layout_ == JsonLayout::sequence && !value.is_object())
      throw Error("{}:{}: expected a {{record}}", file_, line_);
    batch_->add(value);
  }

  std::string file_;
  JsonLayout layout_;
  const BatchMaker<Json>& make_batch_;
  std::unique_ptr<Batch<Json>> batch_;
  JsonParser parser_;
  JsonScanner scanner_;
  std::string value_;
  std::size_t line_ = 0;
  JsonEnding ending_;
};

class JsonPieceParser final : public PieceParser {
 public:
  JsonPieceParser(JsonLayout layout, const BatchMaker<Json>& make_batch, ExactReader& exact)
      : layout_(layout), make_batch_(make_batch), exact_(exact) {}

  void parse(const Piece& piece) override {
    Json array;
    parsed_ = parse_as_array(piece, array);
    if (!parsed_) return;
    if (!batch_) batch_ = make_batch_();
    try {
      for (const Json value : simdjson::dom::array(array)) {
        parsed_ = parsed_ && (layout_ == JsonLayout::elements || value.is_object());
        batch_->add(value);
      }
    } catch (const Error&) {
      parsed_ = false;  // The exact reader meets it again, if it was no artefact of a wrong cut.
    }
  }

  void merge(const Piece& piece, std::size_t first_line) override {
    if (parsed_ && exact_.is_between_records()) return batch_->commit(first_line);
    batch_.reset();
    exact_.feed(piece, first_line);
  }

 private:
  /// Dresses the piece as an array in place, parses it, and puts every byte back.
  bool parse_as_array(const Piece& piece, Json& array) {
    const std::string_view text = piece.text();
    breaks_.clear();
    for (std::size_t at = layout_ == JsonLayout::sequence ? text.find('\n') : kNone; at != kNone;
         at = text.find('\n', at + 1)) {
      if (parts_records(text, at)) breaks_.push_back(at);
    }
    std::size_t end = text.size();
    while (end > 0 && is_space(text[end - 1])) --end;
    if (end > 0 && text[end - 1] == ',') --end;
    char* const bytes = piece.bytes.data();
    std::memset(bytes + text.size(), ' ', kPiecePadding);
    for (const std::size_t at : breaks_) bytes[at] = ',';
    bytes[-1] = '[';
    const char covered = std::exchange(bytes[end], ']');
    const simdjson::error_code error = parser_.parse_padded({bytes - 1, end + 2}, array);
    bytes[end] = covered;
    for (const std::size_t at : breaks_) bytes[at] = '\n';
    return error == simdjson::SUCCESS;
  }

  JsonLayout layout_;
  const BatchMaker<Json>& make_batch_;
  ExactReader& exact_;
  std::unique_ptr<Batch<Json>> batch_;
  JsonParser parser_;
  std::vector<std::size_t> breaks_;
  bool parsed_ = false;
};

std::string describe(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return "is not UTF-8; save the file as UTF-8";
    case simdjson::DEPTH_ERROR:
      return fmt::format("is nested more than {} levels deep", limits::kJsonDepth);
    case simdjson::NUMBER_ERROR:
      return "has a malformed number";
    case simdjson::STRING_ERROR:
    case simdjson::UNESCAPED_CHARS:
    case simdjson::UNCLOSED_STRING:
      return "has a string with a bad escape, a raw line break or no closing quote";
    default:
      return "is not valid JSON: a comma, colon, quote or bracket is missing or out of place";
  }
}

/// The lines of a malformed value that come before its fault: the longest prefix that parses once it is closed.
std::size_t sound_lines(std::string_view text) {
  JsonParser parser;
  std::size_t sound = 0;
  for (std::size_t broken = contains(text, "\n") ? text.size() : 0; sound + 1 < broken;) {
    const std::size_t middle = sound + (broken - sound) / 2;
    const JsonOutline outline = outline_json(text.substr(0, middle), "\"");
    const simdjson::padded_string prefix(outline.sample);
    Json value;
    const bool parses = outline.sample.empty() || parser.parse_padded(prefix, value) == simdjson::SUCCESS;
    (parses ? sound : broken) = middle;
  }
  return count_bytes(text.substr(0, sound), '\n');
}

}  // namespace

simdjson::error_code JsonParser::parse_strictly(std::string_view text, Json& value) {
  simdjson::error_code error = simdjson::SUCCESS;
  if (parser_.capacity() < text.size()) error = parser_.allocate(text.size() + 4096, limits::kJsonDepth + 2);
  if (error == simdjson::SUCCESS) error = parser_.parse(text.data(), text.size(), false).get(value);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  return error;
}

simdjson::error_code JsonParser::parse_padded(std::string_view text, Json& value) {
  const simdjson::error_code error = parse_strictly(text, value);
  if (error == simdjson::SUCCESS || error == simdjson::DEPTH_ERROR) return error;
  std::string repaired = repair_json(text);
  const std::size_t size = repaired.size();
  repaired.append(simdjson::SIMDJSON_PADDING, ' ');
  return parse_strictly({repaired.data(), size}, value);
}

Json JsonParser::parse(std::string text, const std::string& file, std::size_t line) {
  const std::size_t size = text.size();
  text.append(simdjson::SIMDJSON_PADDING, ' ');
  Json value;
  if (const simdjson::error_code error = parse_padded({text.data(), size}, value)) {
    const std::size_t fault = size <= 16 * limits::kMiB ? sound_lines({text.data(), size}) : 0;
    throw Error("{}:{}: this record {}", file, line + fault, describe(error));
  }
  return value;
}

JsonEnding read_json(Stream& stream, JsonLayout layout, const Pacing& pacing, const BatchMaker<Json>& make_batch) {
  ExactReader exact(stream.name(), layout, make_batch);
  run_pipeline(stream, pacing, layout == JsonLayout::sequence ? cut_sequence : cut_elements,
               [&] { return std::make_unique<JsonPieceParser>(layout, make_batch, exact); });
  return exact.take_ending();
}

}  // namespace inferbudget
