#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "input/json_item.hpp"
#include "input/number.hpp"
#include "input/plain_number.hpp"

namespace inferbudget {

/// Checks JSON without converting a value. NaN and the infinities are values too. simdjson's full parse takes several
/// times as long, and its On-Demand API does not check what it skips.
/// Each function returns the end of the value that starts at `at`, or null at a fault.
class JsonSyntax {
 public:
  /// Padding of white space follows `end`.
  explicit JsonSyntax(const char* end) : end_(end) {}

  /// An object's members are added to `members`, unless that is null. `depth` counts the brackets around the value.
  const char* value(const char* at, std::size_t depth, std::vector<JsonMember>* members);
  const char* list(const char* at, std::size_t depth);

  /// `at` is a quote.
  [[gnu::always_inline]] const char* string(const char* at) {
    return string_stopping(at, at + 1 + std::countr_zero(stops(at + 1) | 1U << 16U));
  }
  /// The same, and quicker where lengths up to 64 come in no order.
  [[gnu::always_inline]] const char* long_string(const char* at) {
    std::uint64_t all = std::uint64_t{1} << 63U;
    for (unsigned block = 0; block < 64; block += 16) all |= std::uint64_t{stops(at + 1 + block)} << block;
    return string_stopping(at, at + 1 + std::countr_zero(all));
  }

  // Each of these takes any value but a list or an object, and is quick on the kind that it names.

  [[gnu::always_inline]] const char* number(const char* at) {
    const PlainNumber plain(at);
    return plain.is_valid() && ends_value(*plain.end()) ? plain.end() : other_scalar(at);
  }

  /// A count mostly keeps its length, so with a branch on each digit the processor guesses its end and reads on.
  [[gnu::always_inline]] const char* count(const char* at) {
    const char* after = at;
    while (is_digit(*after)) ++after;
    return after != at && after - at < 20 && ends_value(*after) ? after : other_scalar(at);
  }

  [[gnu::always_inline]] const char* word(const char* at) {
    if (std::memcmp(at, "null", 4) == 0 || std::memcmp(at, "true", 4) == 0) return at + 4;
    return std::memcmp(at, "false", 5) == 0 ? at + 5 : other_scalar(at);
  }

  const char* other_scalar(const char* at);

  /// From the first value so far that was NaN or an infinity, bare or in quotes, to the last.
  std::string_view nonfinite;

 private:
  void note_nonfinite(const char* begin, const char* end) {
    nonfinite = {nonfinite.empty() ? begin : nonfinite.data(), end};
  }
  static bool ends_value(char c) { return c == ',' || c == '}' || c == ']' || c == '\n'; }
  /// A bit for each of 16 bytes that ends a string or needs a closer look.
  [[gnu::always_inline]] static std::uint32_t stops(const char* text) {
    return bytes_equal(text, '"') | bytes_equal(text, '\\') | (bytes_between(text, ' ', 0x7F) ^ 0xFFFFU);
  }
  [[gnu::always_inline]] const char* string_stopping(const char* at, const char* stop) {
    return *stop == '"' && !starts_as_nonfinite(at + 1) ? stop + 1 : any_string(at);
  }
  const char* any_string(const char* at);

  const char* object(const char* at, std::size_t depth, std::vector<JsonMember>* members);
  [[nodiscard]] const char* after_space(const char* at) const;

  const char* end_;
};

}  // namespace inferbudget
