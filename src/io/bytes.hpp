#pragma once

// Looks at text sixteen bytes at a time, so it may read that far past the text.

#include <cstdint>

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

inline std::uint32_t bytes_equal(const char* text, char byte) {
  return bytes_between(text, static_cast<unsigned char>(byte), static_cast<unsigned char>(byte));
}

/// A bit for each of 16 bytes in which two texts agree.
inline std::uint32_t bytes_agreeing(const char* a, const char* b) {
#ifdef __SSE2__
  const auto load = [](const char* text) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text)); };
  return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(load(a), load(b))));
#else
  std::uint32_t bits = 0;
  for (unsigned at = 0; at < 16; ++at) bits |= (a[at] == b[at] ? 1U : 0U) << at;
  return bits;
#endif
}

}  // namespace inferbudget
