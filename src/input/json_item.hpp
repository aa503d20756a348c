#pragma once

#include <cstddef>
#include <string_view>

#include "model/text.hpp"

namespace inferbudget {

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
  bool has_nonfinite = false;
  /// It has the keys of the item before it, and its members are at the same addresses.
  bool repeats_shape = false;

  [[nodiscard]] bool is_object() const { return root->text[0] == '{'; }
};

}  // namespace inferbudget
