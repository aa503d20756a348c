#pragma once

// Looks at text many bytes at a time, without converting it. Each function may read 32 bytes past a value.

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "input/number.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace inferbudget {

/// A bit for each of 16 bytes that lies from `low` to `high`.
inline std::uint32_t bytes_between(const char* text, unsigned char low, unsigned char high) {
#ifdef __SSE2__
  const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text));
  if (low == high)
    return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(static_cast<char>(low)))));
  const __m128i shifted = _mm_add_epi8(bytes, _mm_set1_epi8(static_cast<char>(127 - high)));
  return static_cast<std::uint32_t>(
      _mm_movemask_epi8(_mm_cmpgt_epi8(shifted, _mm_set1_epi8(static_cast<char>(126 - high + low)))));
#else
  std::uint32_t bits = 0;
  for (unsigned at = 0; at < 16; ++at) {
    bits |= (static_cast<unsigned char>(text[at] - low) <= high - low ? 1U : 0U) << at;
  }
  return bits;
#endif
}

/// The digits that some text starts with, with any sign and fraction.
struct PlainNumber {
  /// It does not branch on single digits, because such branches cannot be predicted.
  [[gnu::always_inline]] explicit PlainNumber(const char* text) {
    std::uint32_t parts = bytes_between(text, '-', '9');
    if (parts == 0xFFFF) parts |= bytes_between(text + 16, '0', '9') << 16U;
    length = static_cast<std::uint32_t>(std::countr_zero(~std::uint64_t{parts}));
    const std::uint32_t own = parts & ~(parts + 1);
    const std::uint32_t marks = bytes_between(text, '-', '/') & own;
    const std::uint32_t digits = own ^ marks;
    const std::uint32_t points = marks ^ (*text == '-' ? 1U : 0U);
    const std::uint32_t sound_points = bytes_between(text, '.', '.') & (digits << 1U) & (digits >> 1U);
    is_valid = ((points & ~sound_points) | (points & (points - 1))) == 0 && digits != 0;
  }

  std::uint32_t length;
  bool is_valid;
};

/// Whether a whole token is a literal or a number of any form. Sets `nonfinite` for NaN and the infinities.
inline bool is_scalar(std::string_view token, bool& nonfinite) {
  if (token == "null" || token == "true" || token == "false") return true;
  const auto number = parse_number(token);
  nonfinite = nonfinite || (number && !std::isfinite(*number));
  return number && (!std::isfinite(*number) || (is_digit(token.back()) && is_digit(token[token[0] == '-' ? 1 : 0])));
}

/// Whether a string, given from its opening quote, could spell NaN or an infinity.
inline bool may_spell_nonfinite(const char* quoted) {
  const auto first = static_cast<char>(quoted[1] | ' ');
  return first == 'n' || first == 'i' || first == '-' || first == '+';
}

}  // namespace inferbudget
