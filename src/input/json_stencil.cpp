#include "input/json_stencil.hpp"

#include <simdjson.h>

#include <cstring>

#include "input/scalar.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostMembers = 4096;
constexpr std::size_t kMostFixedBytes = std::size_t{1} << 18U;

/// Reads up to 31 bytes past both.
[[gnu::always_inline]] inline bool same_bytes(const char* a, const char* b, std::uint32_t size) {
#ifdef __SSE2__
  const auto equal_at = [&](unsigned at) {
    const auto load = [at](const char* text) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + at)); };
    return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(load(a), load(b)))) << at;
  };
  if (size <= 16) return (~equal_at(0) & ((1U << size) - 1)) == 0;
  if (size < 32) return (~(equal_at(0) | equal_at(16)) & ((1U << size) - 1)) == 0;
#endif
  return std::memcmp(a, b, size) == 0;
}

bool ends_value(char c) { return c == ',' || c == '}' || c == ']'; }

// Each of these returns the end of the value that starts at `at`, or null if it is not one that a stencil can take.

const char* skip_string(const char* at, const char* end, bool& nonfinite) {
  const char* const begin = at++;
  bool is_ascii = true;
  while (at < end) {
    const std::uint32_t stops =
        bytes_between(at, '"', '"') | bytes_between(at, '\\', '\\') | ~bytes_between(at, ' ', 0x7F);
    const int plain = std::countr_zero(stops);
    at += plain;
    if (plain == 16) continue;
    if (static_cast<unsigned char>(*at) > 0x7F) {
      is_ascii = false;
      while (static_cast<unsigned char>(*at) > 0x7F) ++at;
      continue;
    }
    if (*at == '"') {
      const std::string_view content(begin + 1, at);
      nonfinite = nonfinite || (may_spell_nonfinite(begin) && is_nonfinite(content));
      return is_ascii || simdjson::validate_utf8(content.data(), content.size()) ? at + 1 : nullptr;
    }
    if (*at != '\\' || at[1] < ' ') return nullptr;
    at += 2;
  }
  return nullptr;
}

[[gnu::noinline]] const char* skip_literal(const char* at, bool& nonfinite) {
  for (const std::string_view word : {"null", "true", "false"}) {
    if (std::memcmp(at, word.data(), word.size()) == 0) return at + word.size();
  }
  const char* const begin = at;
  while (is_letter(*at) || is_digit(*at) || *at == '-' || *at == '+' || *at == '.') ++at;
  return is_scalar({begin, at}, nonfinite) ? at : nullptr;
}

[[gnu::always_inline]] inline const char* skip_scalar(const char* at, const char* end, bool was_whole,
                                                      bool& nonfinite) {
  if (was_whole) {
    // A count mostly keeps its length, so the processor can guess where it ends and read on.
    const char* after = at;
    while (is_digit(*after)) ++after;
    if (after != at && after - at < 20 && ends_value(*after)) return after;
  }
  if (*at == '"') return skip_string(at, end, nonfinite);
  if (*at > '9') return skip_literal(at, nonfinite);
  const PlainNumber number(at);
  const char* const after = at + number.length;
  if (number.is_valid && ends_value(*after)) [[likely]]
    return after;
  return skip_literal(at, nonfinite);
}

/// A list of scalars, of any length.
const char* skip_list(const char* at, const char* end, bool was_whole, bool& nonfinite) {
  if (at[1] == ']') return at + 2;
  do {
    for (++at; is_space(*at) && at < end;) ++at;
    at = skip_scalar(at, end, was_whole, nonfinite);
    if (at == nullptr) return nullptr;
  } while (*at == ',');
  while (is_space(*at) && at < end) ++at;
  return *at == ']' ? at + 1 : nullptr;
}

}  // namespace

void JsonStencil::learn_member(const JsonMember& root, const JsonMember& member, const char*& at) {
  const auto index = static_cast<std::uint32_t>(&member - &root);
  const bool was_whole = member.text.find_first_not_of("0123456789[], ") == std::string_view::npos;
  const auto cut = [&](const char* until, Cut::Then then) {
    cuts_.push_back(
        {static_cast<std::uint32_t>(fixed_.size()), static_cast<std::uint32_t>(until - at), index, then, was_whole});
    fixed_.append(at, until);
    at = until;
  };
  const bool is_object = member.text[0] == '{';
  // The key lies in the fixed text that is about to be added, which has its room reserved.
  if (index > 0) members_[index].key = {fixed_.data() + fixed_.size() + (member.key.data() - at), member.key.size()};
  cut(member.text.data(), is_object ? Cut::Then::object_begins : Cut::Then::value);
  for (const JsonMember* child = member.begin(); child != member.end(); child = child->end())
    learn_member(root, *child, at);
  if (is_object) cut(member.text.data() + member.text.size(), Cut::Then::object_ends);
  at = member.text.data() + member.text.size();
}

void JsonStencil::learn(const JsonMember& root) {
  cuts_.clear();
  if (root.descendants > kMostMembers || root.text.size() > kMostFixedBytes) return;
  members_.assign(&root, root.end());
  fixed_.clear();
  fixed_.reserve(root.text.size() + simdjson::SIMDJSON_PADDING);
  const char* at = root.text.data();
  learn_member(root, root, at);
  fixed_.append(simdjson::SIMDJSON_PADDING, ' ');
}

JsonItem JsonStencil::match(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const char* const fixed = fixed_.data();
  JsonMember* const members = members_.data();
  bool nonfinite = false;
  for (const Cut cut : cuts_) {
    if (end - at < cut.fixed_size || !same_bytes(at, fixed + cut.fixed_offset, cut.fixed_size)) return {};
    at += cut.fixed_size;
    const char* const begin = cut.then == Cut::Then::object_ends ? members[cut.member].text.data() : at;
    if (cut.then == Cut::Then::value)
      at = *at == '[' ? skip_list(at, end, cut.was_whole, nonfinite) : skip_scalar(at, end, cut.was_whole, nonfinite);
    if (at == nullptr) return {};
    members[cut.member].text = {begin, at};
  }
  return cuts_.empty() ? JsonItem() : JsonItem{members, nonfinite};
}

}  // namespace inferbudget
