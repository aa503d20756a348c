// simdjson's On-Demand API checks only what it is asked for, so every value is visited. Numbers stay text, because
// converting those that no budget reads would take longer than all the rest.
#include "parse/json.hpp"

#include <simdjson.h>

#include <array>
#include <bit>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/buffer.hpp"
#include "base/limits.hpp"
#include "io/bytes.hpp"
#include "io/pipeline.hpp"
#include "parse/json_scan.hpp"

namespace inferbudget {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;
using enum Value::Type;

static_assert(kPiecePadding > simdjson::SIMDJSON_PADDING + 2);

/// Whether a padded token is like -12.5, and so finite. simdjson judges every other number.
[[gnu::always_inline]] inline bool is_plain_decimal(std::string_view token) {
  const std::size_t sign = token[0] == '-' ? 1 : 0;
  const char* const digits = token.data() + sign;
  const std::size_t size = token.size() - sign;
  std::uint64_t is_digit = bytes_between(digits, '0', '9');
  if (size >= 16) is_digit |= bytes_between(digits + 16, '0', '9') << 16U;
  const auto whole = static_cast<std::size_t>(std::countr_one(is_digit));
  if (whole != 1 && (whole == 0 || *digits == '0')) return false;
  if (whole == size) return true;
  return digits[whole] == '.' && whole + 1 < size && std::cmp_equal(std::countr_one(is_digit | (is_digit + 1)), size);
}

/// Whether padded text starts with the key and its closing quote, which stand in padded text too. It may miss a long
/// key.
bool starts_with_key(const char* text, std::string_view key) {
  std::uint64_t same = bytes_agreeing(text, key.data());
  if (key.size() >= 16) same |= bytes_agreeing(text + 16, key.data() + 16) << 16U;
  return std::cmp_greater(std::countr_one(same), key.size());
}

std::string describe(error_code error) {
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
    case simdjson::MEMALLOC:
      throw std::bad_alloc();
    default:
      return "is not valid JSON: a comma, colon, quote or bracket is missing or out of place";
  }
}

}  // namespace

/// Holds one value's descendants, level by level, so that a container's children lie side by side.
class JsonParser::Tree {
 public:
  error_code open(std::string_view padded, ondemand::document& document) {
    start(padded);
    return parser.iterate(padded.data(), padded.size(), padded.size() + simdjson::SIMDJSON_PADDING).get(document);
  }

  void start(std::string_view padded) {
    text_ = padded;
    reached = nullptr;
    known_keys_ = 0;
    find_escape(padded.data());
  }

  /// Fills `record`.
  [[gnu::always_inline]] error_code read_root(simdjson::simdjson_result<ondemand::value> json) {
    if (json.error() != simdjson::SUCCESS) return json.error();
    for (auto* level = levels_.begin(); !level->empty(); ++level) level->clear();
    record.may_hold_nonfinite = has_escaped_keys_ = false;
    record.repeats_keys = known_keys_ > 0;
    const error_code error = json.value_unsafe().raw_json_token().starts_with('{')
                                 ? read_children<object, true>(json.value_unsafe(), 0, record.whole)
                                 : read(json.value_unsafe(), 0, record.whole);
    record.repeats_keys = record.repeats_keys && record.fields().size() == known_keys_;
    known_keys_ = has_escaped_keys_ ? 0 : record.fields().size();
    return error;
  }

  /// `text` is a list or an object, and nothing more.
  error_code read_text(std::size_t size) {
    ondemand::document document;
    if (const error_code error = open({text.data(), size}, document)) return error;
    const error_code error = read_root(document.get_value());
    const bool has_more = reached == nullptr && document.current_location().get(reached) == simdjson::SUCCESS;
    if (reached == nullptr) reached = text.data();
    return error == simdjson::SUCCESS && has_more ? simdjson::TAPE_ERROR : error;
  }

  ondemand::parser parser;
  std::string text;
  Record record;
  /// Where the fault is, if that is known.
  const char* reached = nullptr;

 private:
  void find_escape(const char* from) {
    next_escape_ =
        text_.data() + std::min(text_.find('\\', static_cast<std::size_t>(from - text_.data())), text_.size());
  }

  /// Fills in all of `into` but its key.
  [[gnu::always_inline]] error_code read(ondemand::value& json, std::size_t depth, Value& into) {
    std::string_view token = json.raw_json_token();
    const char first = *token.data();
    if (first > '"' && first <= '9') [[likely]] {
      if (!is_plain_decimal(token)) [[unlikely]]
        return read_other(json, trim_end(token), into);
      into.assign({numeral, token});
      return simdjson::SUCCESS;
    }
    if (first == '{') [[unlikely]]
      return read_children<object>(json, depth, into);
    if (first == '[') [[unlikely]]
      return read_children<list>(json, depth, into);
    token = trim_end(token);
    if (first == '"' && token.end() <= next_escape_ && !starts_as_nonfinite(token.data() + 1)) {
      into.assign(std::string_view(token.begin() + 1, token.end() - 1));
      return json.get_raw_json_string().error();
    }
    if (token != "null" && token != "true" && token != "false") return read_other(json, token, into);
    into.assign({first == 'n' ? null : boolean, token});
    return simdjson::SUCCESS;
  }

  [[gnu::noinline]] error_code read_other(ondemand::value json, std::string_view token, Value& into) {
    error_code error = simdjson::SUCCESS;
    if (token.starts_with('"')) {
      if (token.end() > next_escape_) find_escape(token.end());
      std::string_view unescaped;
      error = json.get_string().get(unescaped);
      into.assign(unescaped);
    } else {
      // Python and C write NaN and the infinities bare.
      const double figure = parse_number(token).value_or(0);
      if (std::isfinite(figure)) error = json.get_double().error();
      const std::string_view word = std::isnan(figure) ? "NaN" : figure > 0 ? "Infinity" : "-Infinity";
      into.assign(std::isfinite(figure) ? Value(numeral, token) : Value(word));
    }
    record.may_hold_nonfinite = record.may_hold_nonfinite || into.is_nonfinite();
    if (error != simdjson::SUCCESS) reached = token.data();
    return error;
  }

  template <Value::Type kType, bool kIsRecord = false>
  [[gnu::noinline, gnu::flatten]] error_code read_children(ondemand::value container, std::size_t depth, Value& into) {
    if (kIsRecord) depth = 0;  // So that the compiler knows.
    if (depth == limits::kJsonDepth) return simdjson::DEPTH_ERROR;
    Buffer<Value>& level = levels_[depth];
    const std::size_t first = level.size();
    // A record's members take the places of the last record's, whose keys they mostly repeat.
    const Value* last_keys_end = kIsRecord ? level.begin() + known_keys_ : nullptr;
    std::conditional_t<kType == object, ondemand::object, ondemand::array> children;
    if (const error_code error = container.get(children)) return error;
    for (auto child : children) {
      if (child.error() != simdjson::SUCCESS) return child.error();
      const bool is_known = kIsRecord && level.end() < last_keys_end;
      if (!is_known && level.is_full()) [[unlikely]] {
        grow(depth);
        last_keys_end = nullptr;
      }
      Value& member = level.add_within_capacity();
      if constexpr (kType == object) {
        ondemand::field& field = child.value_unsafe();
        if (!is_known || !starts_with_key(field.key().raw(), member.key())) {
          if (kIsRecord) record.repeats_keys = false;
          if (!read_key(field, member)) return simdjson::STRING_ERROR;
        }
        if (const error_code error = read(field.value(), depth + 1, member)) return error;
      } else {
        if (const error_code error = read(child.value_unsafe(), depth + 1, member)) return error;
      }
    }
    into.assign({kType, std::span(level.begin() + first, level.end())});
    return simdjson::SUCCESS;
  }

  [[gnu::always_inline]] bool read_key(ondemand::field& field, Value& member) {
    const char* quote = field.value().raw_json_token().data() - 2;
    while (*quote != '"') --quote;
    std::string_view key(field.key().raw(), quote);
    if (quote > next_escape_) [[unlikely]] {
      find_escape(quote);
      has_escaped_keys_ = true;
      if (field.unescaped_key().get(key) != simdjson::SUCCESS) return false;
    }
    member = Value().named(key);
    return true;
  }

  /// Moves a level to more room, and tells its parents. The last of those is still being read.
  [[gnu::noinline]] void grow(std::size_t depth) {
    levels_[depth].make_room();
    if (depth == 0) return;
    const Value* next = levels_[depth].begin();
    for (Value& parent : std::span(levels_[depth - 1].begin(), levels_[depth - 1].end() - 1)) {
      const std::size_t count = parent.children().size();
      if (count > 0) parent.assign({parent.type(), std::span(std::exchange(next, next + count), count)});
    }
  }

  std::string_view text_;
  /// Text before it needs no unescaping.
  const char* next_escape_ = nullptr;
  /// How many of the last record's keys can still be seen in the text.
  std::size_t known_keys_ = 0;
  bool has_escaped_keys_ = false;
  std::array<Buffer<Value>, limits::kJsonDepth + 1> levels_;
};

JsonParser::JsonParser() : tree_(std::make_unique<Tree>()) {}
JsonParser::~JsonParser() = default;

bool JsonParser::visit_objects(std::string_view text, const Visit& visit) {
  if (trim(text).empty()) return true;
  tree_->start(text);
  ondemand::document_stream documents;
  // One batch, and of the same size each time, or simdjson allocates anew.
  const std::size_t capacity = std::max(tree_->parser.capacity(), std::bit_ceil(text.size() + 1));
  if (tree_->parser.iterate_many(text.data(), text.size(), capacity).get(documents) != simdjson::SUCCESS) return false;
  for (auto document = documents.begin(); document != documents.end(); ++document) {
    ondemand::document_reference one;
    if ((*document).get(one) != simdjson::SUCCESS || text[document.current_index()] != '{' ||
        tree_->read_root(one.get_value()) != simdjson::SUCCESS)
      return false;
    visit(tree_->record);
  }
  return documents.truncated_bytes() == 0;
}

std::optional<std::string_view> JsonParser::visit_elements(std::string_view text, const Visit& visit) {
  ondemand::document document;
  ondemand::array elements;
  if (tree_->open(text, document) != simdjson::SUCCESS || document.get(elements) != simdjson::SUCCESS)
    return std::nullopt;
  for (const auto element : elements) {
    if (tree_->read_root(element) != simdjson::SUCCESS) return std::nullopt;
    visit(tree_->record);
  }
  const char* rest = nullptr;
  if (document.current_location().get(rest) != simdjson::SUCCESS) return "";
  return text.substr(static_cast<std::size_t>(rest - text.data()));
}

Value JsonParser::parse(std::string text, const Place& place) {
  const bool is_scalar = !trim(text).starts_with('{') && !trim(text).starts_with('[');
  tree_->text = is_scalar ? "[" + text + "]" : std::move(text);
  const std::size_t size = tree_->text.size();
  const std::string_view all(tree_->text.append(kPiecePadding, ' ').data(), size);
  error_code error = tree_->read_text(size);
  if (error != simdjson::SUCCESS && mend_json({tree_->text.data(), size})) error = tree_->read_text(size);
  if (error == simdjson::SUCCESS && !is_scalar) return tree_->record.whole;
  if (error == simdjson::SUCCESS && tree_->record.whole.elements().size() == 1)
    return tree_->record.whole.elements()[0];

  const std::string cause = describe(error);
  std::size_t line = place.line;
  // Faults in strings are found first, without a place. No string runs over a line's end.
  for (const auto part : std::views::split(all, '\n')) {
    ondemand::document unused;
    const bool is_there =
        tree_->reached != nullptr
            ? tree_->reached <= part.data() + part.size()
            : !trim(std::string_view(part)).empty() && tree_->open(std::string_view(part), unused) != simdjson::SUCCESS;
    if (is_there) break;
    ++line;
  }
  throw Error(Place{place.file, line}, "this record {}", cause);
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace inferbudget
