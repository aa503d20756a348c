#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inferbudget {

using Strings = std::vector<std::string>;

constexpr bool is_space(char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

constexpr std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return trim_end(text);
}

/// As ==, but without a call, which costs more than comparing a short word.
inline bool same_text(std::string_view a, std::string_view b) {
  const auto ends_agree = [&](std::size_t bytes) {
    return std::memcmp(a.data(), b.data(), bytes) == 0 && std::memcmp(a.end() - bytes, b.end() - bytes, bytes) == 0;
  };
  if (a.size() != b.size() || a.size() > 32 || a.size() < 4) return a == b;
  return a.size() >= 16 ? ends_agree(16) : a.size() >= 8 ? ends_agree(8) : ends_agree(4);
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

bool is_one_of(std::string_view word, const Strings& words);
std::string lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator = ", ");
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// At most `bytes` bytes and an ellipsis, cut between characters.
std::string shorten(std::string_view text, std::size_t bytes);

/// "1 run", "3 runs".
std::string counted(std::size_t count, std::string_view noun);

/// Shell-style matching in any letter case. A pattern always matches its own text.
bool glob_matches(std::string_view pattern, std::string_view text);

/// "; did you mean 'x'?" for the closest of `words`, or nothing if none is close.
std::string suggestion(std::string_view word, const Strings& words);

/// Whether one word looks like a slip for the other. Words that differ only in digits do not.
bool is_misspelling(std::string_view word, std::string_view other);

/// The whole text as a number; accepts nan and inf. Too large a number is an infinity.
std::optional<double> parse_number(std::string_view text);

/// A short, stable stand-in for text that is compared but not stored. It is its own fingerprint.
std::string fingerprint(std::string_view text);

}  // namespace inferbudget
