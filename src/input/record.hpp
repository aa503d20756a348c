#pragma once

#include <algorithm>
#include <cstddef>

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "input/json.hpp"
#include "input/json_item.hpp"
#include "input/number.hpp"
#include "model/text.hpp"

namespace inferbudget {

struct Absent {};
struct Null {};
/// A complete list of samples that a reader worked out.
using Numbers = std::span<const double>;

/// A field's value, as a view into the text being read. `Json` is an array or an object.
using Value = std::variant<Absent, Null, bool, double, std::string_view, Json, Numbers>;

inline Value value_of(Json json) {
  using Type = simdjson::dom::element_type;
  switch (json.type()) {
    case Type::STRING:
      return json.get_string().value_unsafe();
    case Type::DOUBLE:
    case Type::INT64:
    case Type::UINT64:
      return json.get_double().value_unsafe();
    case Type::BOOL:
      return json.get_bool().value_unsafe();
    case Type::NULL_VALUE:
      return Null{};
    default:
      return json;
  }
}

/// Turns the text that the walker found into values, which last until `reset`.
class JsonDecoder {
 public:
  void reset() { parsed_.clear(); }
  Value value(const JsonMember& member) {
    const std::string_view text = member.text;
    if (text[0] == '"' && !has_escape(text)) return text.substr(1, text.size() - 2);
    if (text == "null") return Null{};
    if (text[0] == 't' || text[0] == 'f') return text[0] == 't';
    return decode(text);
  }
  /// A string, an array or an object, by the full parser.
  Json parse(std::string_view text);
  /// A key as it reads without its escapes.
  std::string_view key(const JsonMember& member) {
    return has_escape(member.key) ? parse({member.key.data() - 1, member.key.size() + 2}).get_string().value()
                                  : member.key;
  }

 private:
  static bool has_escape(std::string_view text) { return std::ranges::find(text, '\\') != text.end(); }
  Value decode(std::string_view text);

  std::deque<JsonParser> parsers_;
  std::vector<std::pair<const char*, Json>> parsed_;
};

/// One JSON object, table row or log line. It is refilled for each, and notices when the keys stay the same.
class Record {
 public:
  /// Starts the next record, which `add` fills and `end` completes.
  void begin() {
    size_ = 0;
    members_.clear();
    may_hold_nonfinite_ = true;
  }
  void add(std::string_view key, const Value& value) {
    if (size_ == keys_.size() || keys_[size_] != key) rename(key);
    values_[size_++] = value;
  }
  void end();
  /// `begin`, then an object's members; any other JSON value is the one field "value".
  void begin(Json json);

  /// A whole record whose values are decoded only when they are asked for.
  void assign(const JsonItem& item);

  /// New text for each field, for a reader whose keys never change. It has to outlive its use here.
  void assign(std::span<const std::string_view> cells) {
    cells_ = cells;
    may_hold_nonfinite_ = std::ranges::any_of(cells, could_be_nonfinite);
  }

  [[nodiscard]] const Strings& keys() const { return keys_; }
  Value operator[](std::size_t index) const {
    if (!cells_.empty()) return cells_[index];
    return members_.empty() ? values_[index] : decoder_.value(*members_[index]);
  }
  /// A field that is still text, or null; and the value of it or of a member within it.
  [[nodiscard]] const JsonMember* member(std::size_t index) const {
    return members_.empty() ? nullptr : members_[index];
  }
  [[nodiscard]] Value decode(const JsonMember& member) const { return decoder_.value(member); }
  /// The field, if it is a number written plainly; else NaN.
  [[nodiscard]] double plain_number(std::size_t index) const;
  [[nodiscard]] bool may_hold_nonfinite() const { return may_hold_nonfinite_; }
  /// Changes whenever the keys do, and differs between records.
  [[nodiscard]] std::size_t shape() const { return shape_; }

  /// The JSON document that the record stands in, if it is not the document itself.
  std::optional<Json> document;
  /// The document's list that it stands in, if there are several.
  std::string_view list;
  /// The line within its piece, from 0, for readers that know it.
  std::optional<std::size_t> line;
  Decimal decimal = Decimal::point;

 private:
  void rename(std::string_view key);

  Strings keys_;
  std::vector<Value> values_;
  std::vector<const JsonMember*> members_;

  std::span<const std::string_view> cells_;
  mutable JsonDecoder decoder_;
  bool may_hold_nonfinite_ = true;
  std::size_t size_ = 0;
  std::size_t shape_ = 0;
};

}  // namespace inferbudget
