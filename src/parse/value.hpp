#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "parse/number.hpp"

namespace inferbudget {

/// A JSON value, a table's cell, or something that a reader worked out; with the key that it stands under.
/// It owns nothing, and a number stays text until it is asked for.
class Value {
 public:
  enum class Type : std::uint8_t {
    absent,
    null,
    boolean,
    /// A finite number in JSON. NaN and the infinities are strings.
    numeral,
    string,
    /// Text from a table or a log, where nothing tells a number from a word.
    cell,
    number,
    /// A complete list of samples.
    numbers,
    list,
    object,
  };

  Value() = default;
  Value(double number) : number_(number), type_(Type::number) {}
  Value(std::span<const double> numbers) : Value(Type::numbers, numbers.data(), numbers.size()) {}
  Value(std::string_view text) : Value(Type::string, text) {}
  Value(Type type, std::string_view written, Decimal decimal = Decimal::point)
      : Value(type, written.data(), written.size()) {
    decimal_ = decimal;
  }
  Value(Type type, std::span<const Value> children) : Value(type, children.data(), children.size()) {}

  /// Changes all but the key.
  void assign(const Value& other) {
    data_ = other.data_;
    size_ = other.size_;
    type_ = other.type_;
    decimal_ = other.decimal_;
  }
  /// No path is that long, so the rest of a longer key is dropped.
  [[nodiscard]] Value named(std::string_view key) const {
    Value copy = *this;
    copy.key_ = key.data();
    copy.key_size_ = static_cast<std::uint16_t>(std::min<std::size_t>(key.size(), UINT16_MAX));
    return copy;
  }

  [[nodiscard]] std::string_view key() const { return {key_, key_size_}; }
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] Decimal decimal() const { return decimal_; }
  [[nodiscard]] bool is_absent() const { return type_ == Type::absent; }
  [[nodiscard]] bool is_null_or_absent() const { return type_ <= Type::null; }
  [[nodiscard]] bool is_text() const { return type_ == Type::string || type_ == Type::cell; }
  [[nodiscard]] bool is_written() const { return type_ <= Type::cell; }
  [[nodiscard]] bool is_list() const { return type_ == Type::list; }
  [[nodiscard]] bool is_object() const { return type_ == Type::object; }
  [[nodiscard]] bool is_container() const { return type_ >= Type::list; }

  // Each of these is empty for a value of another type.
  /// A scalar as the file has it, without quotes and escapes.
  [[nodiscard]] std::string_view written() const { return view<char, std::string_view>(is_written()); }
  [[nodiscard]] std::string_view text() const { return view<char, std::string_view>(is_text()); }
  [[nodiscard]] std::span<const double> numbers() const { return view<double>(type_ == Type::numbers); }
  [[nodiscard]] std::span<const Value> children() const { return view<Value>(is_container()); }
  [[nodiscard]] std::span<const Value> elements() const { return view<Value>(is_list()); }
  [[nodiscard]] std::span<const Value> members() const { return view<Value>(is_object()); }

  /// The member with this key, in another letter case if need be; or an absent value. Two of them are an error.
  const Value& operator[](std::string_view key) const;

  /// For a value of that type.
  [[nodiscard]] double numeral() const;
  /// A number, a boolean, or text that spells one.
  [[nodiscard]] std::optional<double> number() const { return type_ == Type::numeral ? numeral() : other_number(); }
  /// Not absent, null, empty, false or 0.
  [[nodiscard]] bool is_set() const;
  /// NaN, an infinity, or a number too large for a double.
  [[nodiscard]] bool is_nonfinite() const {
    // In JSON, "1e999" in quotes is more likely a hash.
    return is_text() && could_be_nonfinite(text()) && (type_ == Type::cell || starts_as_nonfinite(text().data())) &&
           spells_nonfinite(text());
  }
  /// As a label, in one spelling for 8, 8.0 and "8".
  [[nodiscard]] std::string label() const;

 private:
  Value(Type type, const void* data, std::size_t size)
      : data_(data), size_(static_cast<std::uint32_t>(size)), type_(type) {}

  [[nodiscard]] std::optional<double> other_number() const;

  template <typename Item, typename View = std::span<const Item>>
  [[nodiscard]] View view(bool has_it) const {
    return has_it ? View(static_cast<const Item*>(data_), size_) : View();
  }

  const char* key_ = nullptr;
  union {
    const void* data_ = nullptr;
    double number_;
  };
  std::uint32_t size_ = 0;
  std::uint16_t key_size_ = 0;
  Type type_ = Type::absent;
  Decimal decimal_ = Decimal::point;
};

inline constexpr Value kAbsent;

}  // namespace inferbudget
