#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/unit.hpp"

namespace inferbudget {

/// A file's decimal mark, which decides what "1,234" and "1.234" are.
enum class Decimal : std::uint8_t { point, comma, unknown };

/// A number that was written as text.
struct WrittenNumber {
  enum class Status { number, missing, ambiguous, other_text };
  Status status = Status::other_text;
  double value = 0;
  /// As in "25073 MiB" or "92 %".
  std::optional<Unit> unit;
  /// The decimal mark that this text proves, if any.
  Decimal shows = Decimal::unknown;
};

/// Reads "1.5", "1,5", "1,234.5", "1 234,5", "12 ms", "true", "nan"; "", "N/A" and their like are missing.
WrittenNumber read_number(std::string_view text, Decimal decimal);

/// Whether the text is a spelling of "no value".
bool is_missing(std::string_view text);

/// Whether the text is a spelling of NaN or an infinity, or a number too large for a double.
bool spells_nonfinite(std::string_view text);

/// Whether the text starts as those words do. It has at least three bytes.
inline bool starts_as_nonfinite(const char* text) {
  const auto is = [text](const char* word) {
    return (text[0] | ' ') == word[0] && (text[1] | ' ') == word[1] && (text[2] | ' ') == word[2];
  };
  constexpr std::uint32_t kFirstLetters = 1U << ('n' % 32) | 1U << ('i' % 32) | 1U << ('-' % 32) | 1U << ('+' % 32);
  if ((kFirstLetters >> (static_cast<unsigned char>(text[0]) % 32U) & 1U) == 0) return false;
  return is("nan") || is("inf") || ((text[0] == '-' || text[0] == '+') && text[1] > '9');
}

/// A quick first look for `spells_nonfinite`: it starts as those words do, or ends in a three-digit exponent.
inline bool could_be_nonfinite(std::string_view text) {
  if (text.size() < 3) return false;
  if (starts_as_nonfinite(text.data())) return true;
  return text.size() > 4 && text[0] <= '9' && is_digit(text.back()) &&
         (text[text.size() - 4] == '+' || (text[text.size() - 4] | ' ') == 'e');
}

}  // namespace inferbudget
