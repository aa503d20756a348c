#include "parse/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace inferbudget {
namespace {

using Status = WrittenNumber::Status;

/// Whether the digits are grouped in threes by `mark`, as in 1,234,567.
bool is_grouped(std::string_view digits, char mark) {
  const auto groups = split(digits.substr(digits.starts_with('-') || digits.starts_with('+') ? 1 : 0), mark);
  const auto is_three_digits = [](std::string_view group) {
    return group.size() == 3 && std::ranges::all_of(group, is_digit);
  };
  return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), is_three_digits);
}

/// `text` has digits, marks and an exponent, and nothing else.
WrittenNumber read_digits(std::string text, Decimal decimal) {
  WrittenNumber number;
  const std::size_t last = text.find_last_of(".,");
  if (last != std::string::npos) {
    const char mark = text[last];
    const char other = mark == '.' ? ',' : '.';
    const Decimal as_decimal = mark == '.' ? Decimal::point : Decimal::comma;
    const bool may_group = is_grouped(text, mark);
    const bool is_repeated = text.find(mark) != last;
    if (may_group && !is_repeated && decimal == Decimal::unknown) return {Status::ambiguous, 0, {}, Decimal::unknown};
    if (may_group && (is_repeated || decimal != as_decimal)) {
      std::erase(text, mark);
    } else {
      if (text.find(other) != std::string::npos && !is_grouped(std::string_view(text).substr(0, last), other))
        return {};
      if (!may_group) number.shows = as_decimal;
      std::erase(text, other);
      std::ranges::replace(text, ',', '.');
    }
  }
  const auto value = parse_number(text);
  if (!value) return {};
  number.status = Status::number;
  number.value = *value;
  return number;
}

}  // namespace

bool is_missing(std::string_view text) {
  static constexpr auto kSpellings = std::to_array<std::string_view>(
      {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "[n/a]", "<na>", "null", "none", "nil", "[not supported]"});
  return std::ranges::any_of(kSpellings, [&](std::string_view word) { return equal_ignoring_case(word, text); });
}

bool spells_nonfinite(std::string_view text) {
  if (!could_be_nonfinite(text)) return false;
  if (text.size() == 3 && is_letter(text[0])) return true;
  // Without a letter, a sign or a point, it may as well be a commit: 1234e567.
  const bool is_word = is_letter(text[0]) || is_letter(text[1]);
  return (is_word || text.size() == 5 || text.find_first_of("+.") != std::string_view::npos) &&
         !std::isfinite(parse_number(text).value_or(0));
}

WrittenNumber read_number(std::string_view text, Decimal decimal) {
  text = trim(text);
  // Where the decimal mark is unknown, a line break stands in for it, which leaves whole numbers.
  const fast_float::parse_options options(fast_float::chars_format::general, decimal == Decimal::point   ? '.'
                                                                             : decimal == Decimal::comma ? ','
                                                                                                         : '\n');
  double plain = 0;
  const char* const start = text.data() + (text.starts_with('+') ? 1 : 0);
  if (const char* const end = fast_float::from_chars_advanced(start, text.end(), plain, options).ptr; end != start) {
    if (end == text.end()) return {Status::number, plain};
    if (const auto unit = std::isfinite(plain) ? parse_unit({end, text.end()}) : std::nullopt)
      return {Status::number, plain, unit};
  }
  if (is_missing(text)) return {Status::missing, 0, {}, Decimal::unknown};
  for (const std::string_view word : {"true", "yes", "false", "no"}) {
    if (equal_ignoring_case(text, word)) return {Status::number, word[0] == 't' || word[0] == 'y' ? 1.0 : 0.0, {}, {}};
  }
  if (is_letter(text[0])) return {};
  std::string digits;
  while (!text.empty()) {
    const auto grouping = std::to_array<std::string_view>({" ", "\u00a0", "\u202f", "'", "’", "_"});
    const auto* const gap =
        std::ranges::find_if(grouping, [&](std::string_view mark) { return text.starts_with(mark); });
    const bool exponent = to_lower(text[0]) == 'e' && text.size() > 1 && !is_letter(text[1]);
    if (gap != grouping.end()) {
      text.remove_prefix(gap->size());
      const std::size_t group = std::min(text.find_first_not_of("0123456789"), text.size());
      if (!digits.empty() && group != 0 && group != 3) return {};
    } else if (text.starts_with("−")) {
      digits += '-';
      text.remove_prefix(std::string_view("−").size());
    } else if (is_digit(text[0]) || std::string_view("+-.,").contains(text[0]) || exponent) {
      digits += text[0];
      text.remove_prefix(1);
    } else {
      break;
    }
  }
  WrittenNumber number = read_digits(std::move(digits), decimal);
  if (text.empty() || number.status == Status::other_text) return number;
  number.unit = parse_unit(text);
  // Units that budgets have no kind for: nvidia-smi's watts and clocks.
  return number.unit || text == "W" || text == "MHz" ? number : WrittenNumber{};
}

}  // namespace inferbudget
