#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "model/text.hpp"

namespace inferbudget {

/// Whether a byte can be part of a number or a word, as in -1.5e+3 and -nan(ind).
constexpr bool in_json_literal(char c) {
  return is_letter(c) || is_digit(c) || c == '-' || c == '+' || c == '.' || c == '(' || c == ')';
}

/// A JSON value as text. An object's members follow it in memory, each with its own members behind it.
struct JsonMember {
  /// As written, without the quotes.
  std::string_view key;
  std::string_view text;
  std::size_t descendants = 0;

  /// The first member; and, as `end`, whatever follows this value.
  [[nodiscard]] const JsonMember* begin() const { return this + 1; }
  [[nodiscard]] const JsonMember* end() const { return this + 1 + descendants; }

  /// The member with this key, in any letter case if need be; or null.
  [[nodiscard]] const JsonMember* find(std::string_view name) const {
    const JsonMember* similar = nullptr;
    for (const JsonMember* member = begin(); member != end(); member = member->end()) {
      if (member->key == name) return member;
      if (equal_ignoring_case(member->key, name)) similar = member;
    }
    return similar;
  }
};

/// One top-level value, checked but not decoded.
struct JsonItem {
  const JsonMember* root = nullptr;
  /// The stretch of its text that has every NaN and infinity.
  std::string_view nonfinite;
  /// Items of one walker that share this number have the same keys, nested ones included; 0 says nothing.
  std::uint32_t layout = 0;

  [[nodiscard]] bool is_object() const { return root->text[0] == '{'; }
};

}  // namespace inferbudget
