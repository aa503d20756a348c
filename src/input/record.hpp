#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>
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
    root_ = nullptr;
    layout_ = nullptr;
    may_hold_nonfinite_ = true;
  }
  void add(std::string_view key, const Value& value) {
    if (size_ == own_.keys.size() || own_.keys[size_] != key) rename(key);
    values_[size_++] = value;
  }
  void end();
  /// `begin`, then an object's members; any other JSON value is the one field "value".
  void begin(Json json);

  /// A whole record whose values are decoded only when they are asked for. Items come from one walker.
  void assign(const JsonItem& item) {
    decoder_.reset();
    if (item.layout >= layouts_.size() || !layouts_[item.layout]) learn(item);
    layout_ = item.layout != 0 ? layouts_[item.layout].get() : nullptr;
    root_ = item.is_object() ? item.root : nullptr;
    nonfinite_ = item.nonfinite;
    may_hold_nonfinite_ = !nonfinite_.empty();
  }
  /// New text for each field, for a reader whose keys never change. It has to outlive its use here, and padding follows
  /// each cell. `is_finite`: the reader has seen that none is a NaN or an infinity.
  void assign(std::span<const std::string_view> cells, bool is_finite = false) {
    cells_ = cells;
    may_hold_nonfinite_ =
        !is_finite && std::ranges::any_of(cells, [](std::string_view cell) { return could_be_nonfinite(cell); });
  }

  [[nodiscard]] const Strings& keys() const { return fields().keys; }
  Value operator[](std::size_t index) const { return value_in(slot(index)); }
  [[nodiscard]] bool may_hold_nonfinite() const { return may_hold_nonfinite_; }
  /// A quick look at one field.
  [[nodiscard]] bool may_hold_nonfinite(std::size_t index) const {
    if (!is_json()) return cells_.empty() || could_be_nonfinite(cells_[index]);
    const std::string_view own = text(slot(index));
    return own.begin() < nonfinite_.end() && nonfinite_.begin() < own.end();
  }
  /// Changes whenever the keys do, and differs between records.
  [[nodiscard]] std::size_t shape() const { return fields().shape; }

  /// Whether it is an object that is still text; and a field of that, or null.
  [[nodiscard]] bool is_json() const { return root_ != nullptr; }
  [[nodiscard]] const JsonMember* member(std::size_t index) const { return is_json() ? root_ + slot(index) : nullptr; }
  /// All of that object, with the members that nothing wants; Null if it has an escape that is not valid.
  [[nodiscard]] Value whole() const;

  /// Whether each field, nested ones too, is text in a slot that is the same in every record of this shape.
  [[nodiscard]] bool has_slots() const { return layout_ != nullptr || !cells_.empty(); }
  [[nodiscard]] std::size_t slot(std::size_t index) const { return is_json() ? fields().slots[index] : index; }
  [[nodiscard]] Value value_in(std::size_t slot) const {
    if (is_json()) return decoder_.value(root_[slot]);
    return cells_.empty() ? values_[slot] : Value(cells_[slot]);
  }
  [[nodiscard]] std::string_view text(std::size_t slot) const { return is_json() ? root_[slot].text : cells_[slot]; }

  /// The JSON document that the record stands in, if it is not the document itself.
  std::optional<Json> document;
  /// The document's list that it stands in, if there are several.
  std::string_view list;
  /// The line within its piece, from 0, for readers that know it.
  std::optional<std::size_t> line;
  Decimal decimal = Decimal::point;

 private:
  struct Fields {
    Strings keys;
    std::vector<std::size_t> slots;
    std::size_t shape = 0;
  };

  [[nodiscard]] const Fields& fields() const { return layout_ != nullptr ? *layout_ : own_; }
  void rename(std::string_view key);
  void learn(const JsonItem& item);

  Fields own_;
  std::vector<Value> values_;
  std::size_t size_ = 0;
  /// By the walker's number.
  std::vector<std::unique_ptr<Fields>> layouts_;
  const Fields* layout_ = nullptr;
  const JsonMember* root_ = nullptr;
  std::span<const std::string_view> cells_;
  mutable JsonDecoder decoder_;
  bool may_hold_nonfinite_ = true;
  std::string_view nonfinite_;
};

}  // namespace inferbudget
