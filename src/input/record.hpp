#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "input/json.hpp"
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

/// One JSON object, table row or log line. It is refilled for each, and notices when the keys stay the same.
class Record {
 public:
  /// Starts the next record, which `add` fills and `end` completes.
  void begin() { size_ = 0; }
  void add(std::string_view key, const Value& value) {
    if (size_ == keys_.size() || keys_[size_] != key) rename(key);
    values_[size_++] = value;
  }
  void end();
  /// `begin`, then an object's members; any other JSON value is the one field "value".
  void begin(Json json);

  [[nodiscard]] const Strings& keys() const { return keys_; }
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }
  /// For a reader whose keys never change.
  Value& value(std::size_t index) { return values_[index]; }
  /// Changes whenever the keys do, and differs between records.
  [[nodiscard]] std::size_t shape() const { return shape_; }

  /// The JSON document that the record stands in, if it is not the document itself.
  std::optional<Json> document;
  /// The line within its piece, from 0, for readers that know it.
  std::optional<std::size_t> line;
  Decimal decimal = Decimal::point;

 private:
  void rename(std::string_view key);

  Strings keys_;
  std::vector<Value> values_;
  std::size_t size_ = 0;
  std::size_t shape_ = 0;
};

}  // namespace inferbudget
