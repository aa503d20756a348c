#include "input/json_syntax.hpp"

#include <simdjson.h>

#include <cmath>
#include <cstring>

#include "model/limits.hpp"

namespace inferbudget {
namespace {

bool is_escaped(const char* quote) {
  const char* first = quote;
  while (first[-1] == '\\') --first;
  return (quote - first) % 2 == 1;
}

}  // namespace

const char* JsonSyntax::after_space(const char* at) const {
  while (is_space(*at) && at < end_) ++at;
  return at;
}

const char* JsonSyntax::any_string(const char* at) {
  const char* const begin = at + 1;
  std::uint32_t high_bytes = 0;
  // A prompt is full of escapes. Only a quote with no backslash before it, or with two, needs a look.
  std::uint32_t backslashes = 0;
  for (const char* block = begin; block < end_; block += 16) {
    backslashes = backslashes >> 16U | bytes_equal(block, '\\') << 2U;
    high_bytes |= bytes_between(block, 0x80, 0xFF);
    const std::uint32_t quotes = bytes_equal(block, '"') & (~backslashes >> 1U | backslashes);
    for (std::uint32_t stops = quotes | bytes_between(block, 0, ' ' - 1); stops != 0; stops &= stops - 1) {
      const char* const stop = block + std::countr_zero(stops);
      if (*stop != '"') return nullptr;
      if (is_escaped(stop)) continue;
      const std::string_view content(begin, stop);
      if (starts_as_nonfinite(begin) && is_nonfinite(content)) note_nonfinite(begin, stop);
      return high_bytes == 0 || simdjson::validate_utf8(content.data(), content.size()) ? stop + 1 : nullptr;
    }
  }
  return nullptr;
}

const char* JsonSyntax::other_scalar(const char* at) {
  if (*at == '"') return string(at);
  if (const PlainNumber plain(at); plain.is_valid() && !in_json_literal(*plain.end())) return plain.end();
  const char* after = at;
  while (in_json_literal(*after)) ++after;
  if (const std::string_view word(at, after); word == "null" || word == "true" || word == "false") return after;
  const auto number = std::string_view(at, after) == "NaN" ? NAN : parse_number({at, after});
  if (!number) return nullptr;
  if (!std::isfinite(*number)) note_nonfinite(at, after);
  return !std::isfinite(*number) || (is_digit(after[-1]) && is_digit(at[*at == '-' ? 1 : 0])) ? after : nullptr;
}

const char* JsonSyntax::list(const char* at, std::size_t depth) {
  if (depth >= limits::kJsonDepth) return nullptr;
  at = after_space(at + 1);
  if (*at == ']') return at + 1;
  while ((at = *at <= '9' ? number(at) : value(at, depth + 1, nullptr)) != nullptr) {
    if (*at != ',') at = after_space(at);
    if (*at != ',') return *at == ']' ? at + 1 : nullptr;
    at = after_space(at + 1);
  }
  return nullptr;
}

const char* JsonSyntax::object(const char* at, std::size_t depth, std::vector<JsonMember>* members) {
  if (depth >= limits::kJsonDepth) return nullptr;
  at = after_space(at + 1);
  if (*at == '}') return at + 1;
  while (*at == '"') {
    // A key may well be "inf".
    const char* const key_end = JsonSyntax(end_).string(at);
    const char* const colon = key_end != nullptr ? after_space(key_end) : nullptr;
    if (colon == nullptr || *colon != ':') return nullptr;
    const std::size_t index = members != nullptr ? members->size() : 0;
    if (members != nullptr) members->emplace_back();
    const char* const begin = after_space(colon + 1);
    const char* const end = *begin == '"'   ? string(begin)
                            : *begin <= '9' ? number(begin)
                                            : value(begin, depth + 1, members);
    if (end == nullptr) return nullptr;
    if (members != nullptr) (*members)[index] = {{at + 1, key_end - 1}, {begin, end}, members->size() - index - 1};
    at = after_space(end);
    if (*at != ',') return *at == '}' ? at + 1 : nullptr;
    at = after_space(at + 1);
  }
  return nullptr;
}

const char* JsonSyntax::value(const char* at, std::size_t depth, std::vector<JsonMember>* members) {
  if (*at == '{') return object(at, depth, members);
  return *at == '[' ? list(at, depth) : other_scalar(at);
}

}  // namespace inferbudget
