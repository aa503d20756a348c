#include "base/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

namespace inferbudget {
namespace {

/// Two letters that changed places count as one edit.
std::size_t edit_distance(std::string_view first, std::string_view second) {
  const std::string a = lower(first.substr(0, 100));
  const std::string b = lower(second.substr(0, 100));
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  std::vector<std::size_t> last = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> older = std::exchange(last, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), last[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

bool is_one_of(std::string_view word, const Strings& words) { return std::ranges::find(words, word) != words.end(); }

std::string lower(std::string_view text) {
  std::string out(text);
  std::ranges::transform(out, out.begin(), to_lower);
  return out;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    out.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return out.append(text);
}

std::string shorten(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0U) == 0x80U) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool glob_matches(std::string_view pattern, std::string_view text) {
  if (equal_ignoring_case(pattern, text)) return true;
  const auto is_special = [](char c) { return c == '*' || c == '?' || c == '['; };
  const std::string_view plain(pattern.begin(), std::ranges::find_if(pattern, is_special));
  const std::string_view start = plain.substr(0, plain.find('\\'));
  if (plain.size() == pattern.size() || !equal_ignoring_case(start, text.substr(0, start.size()))) return false;
  return fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), FNM_CASEFOLD) == 0;
}

std::string suggestion(std::string_view word, const Strings& words) {
  if (is_one_of(word, words)) return "";
  std::size_t best = std::min(3 + word.size() / 4, (word.size() + 3) / 2);
  std::string nearest;
  for (const std::string& candidate : words) {
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < best) std::tie(best, nearest) = std::tie(distance, candidate);
  }
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

bool is_misspelling(std::string_view word, std::string_view other) {
  const auto letters = [](std::string_view text) {
    return text | std::views::filter(std::not_fn(is_digit)) | std::ranges::to<std::string>();
  };
  return word.size() >= 4 && letters(word) != letters(other) && edit_distance(word, other) <= (word.size() < 9 ? 1 : 2);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  return value;
}

std::string fingerprint(std::string_view text) {
  if (text.size() == 13 && text.front() == '#') return std::string(text);
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, because stored snapshots need the same value everywhere.
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("#{:012x}", (hash ^ (hash >> 48U)) & 0xffffffffffffU);
}

}  // namespace inferbudget
