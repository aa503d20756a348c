#include "model/unit.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

namespace inferbudget {
namespace {

struct Spelling {
  std::string_view name;
  Unit unit;
  /// Other spellings, in lower case and separated by spaces.
  std::string_view others;
};

constexpr double kByte = 1.0 / (1 << 20);
constexpr auto kSpellings = std::to_array<Spelling>({
    {"ns", {Kind::time, 1e-6}, "nsec nanos nanosecond nanoseconds ns/iter ns/op"},
    {"us", {Kind::time, 1e-3}, "µs μs usec micros microsecond microseconds us/iter us/op"},
    {"ms", {Kind::time, 1}, "msec millis millisecond milliseconds ms/iter ms/op"},
    {"s", {Kind::time, 1e3}, "sec secs second seconds s/iter s/op"},
    {"min", {Kind::time, 6e4}, "minute minutes"},
    {"h", {Kind::time, 3.6e6}, "hr hour hours"},
    {"B", {Kind::memory, kByte}, "byte bytes"},
    {"kB", {Kind::memory, 1e3 * kByte}, "kilobytes"},
    {"MB", {Kind::memory, 1e6 * kByte}, "megabytes"},
    {"GB", {Kind::memory, 1e9 * kByte}, "gigabytes"},
    {"TB", {Kind::memory, 1e12 * kByte}, ""},
    {"KiB", {Kind::memory, 1.0 / 1024}, ""},
    {"MiB", {Kind::memory, 1}, ""},
    {"GiB", {Kind::memory, 1024}, ""},
    {"TiB", {Kind::memory, 1024 * 1024}, ""},
    {"tok/s",
     {Kind::token_rate, 1},
     "t/s tps toks/s tok/sec token/s tokens/s tokens/sec tokens/second tokens/sec/user"},
    {"Hz", {Kind::frequency, 1}, "fps /s req/s requests/sec ops/s ops/sec it/s"},
    {"kHz", {Kind::frequency, 1e3}, ""},
    {"%", {Kind::ratio, 0.01}, "pct percent"},
    {"ratio", {Kind::ratio, 1}, ""},
    {"MB/s", {Kind::bandwidth, 1e-3}, ""},
    {"GB/s", {Kind::bandwidth, 1}, ""},
    {"Mbit/s", {Kind::bandwidth, 1e-3 / 8}, ""},
    {"Gbit/s", {Kind::bandwidth, 1.0 / 8}, ""},
    {"count", {Kind::count, 1}, ""},
});

constexpr auto kCanonical = std::to_array<std::string_view>({"", "count", "ms", "MiB", "tok/s", "Hz", "ratio", "GB/s"});

/// The one place where letter case matters: Gb/s is an eighth of GB/s.
std::string with_bits_spelt_out(std::string_view text) {
  static const RE2 bits("([GM])b([/_ ](?:per[_ ])?s)");
  std::string spelt(text);
  if (text.contains("Gb") || text.contains("Mb")) RE2::GlobalReplace(&spelt, bits, "\\1bit\\2");
  return spelt;
}

/// Lower-case words, split at punctuation and, on request, at the humps of camelCase.
Strings words_of(std::string_view name, bool split_humps) {
  Strings words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    const bool in_word = is_letter(c) || is_digit(c) || c == '%' || static_cast<unsigned char>(c) > 127;
    const bool hump = split_humps && i > 0 && c != to_lower(c) && name[i - 1] == to_lower(name[i - 1]);
    if ((!in_word || hump || c == '%') && !words.back().empty()) words.emplace_back();
    if (in_word) words.back() += to_lower(c);
    if (c == '/') words.insert(words.end() - 1, "per");
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

/// Takes the unit off the end of a name's words.
std::optional<Unit> take_unit(Strings& words) {
  const auto last = [&](std::size_t back) { return back < words.size() ? words[words.size() - 1 - back] : ""; };
  const auto take = [&](std::size_t count, Unit unit) {
    words.resize(words.size() - count);
    return unit;
  };
  if (is_one_of(last(0), {"s", "sec", "second"})) {
    const std::size_t per = last(1) == "per" ? 1 : 0;
    const std::string what = last(1 + per);
    const bool tokens = what == "tok" || what == "toks" || (per == 1 && is_one_of(what, {"t", "token", "tokens"}));
    if (tokens || (what == "tokens" && last(0) != "second")) return take(2 + per, {Kind::token_rate, 1});
    if (const auto unit = parse_unit(what + "/s"); unit && unit->kind == Kind::bandwidth) return take(2 + per, *unit);
    if (per == 1) return take(2, {Kind::frequency, 1});
    static const Strings counted_things{"req",   "reqs",  "requests",   "img",     "imgs",      "images",   "it",
                                        "its",   "iters", "iterations", "samples", "frames",    "ops",      "queries",
                                        "items", "steps", "batches",    "seqs",    "sequences", "examples", "rows"};
    if (is_one_of(what, counted_things)) return take(1, {Kind::frequency, 1});  // images_s is a rate.
  }
  // `logit_min` and `layer_b` name no unit, and `bytes_per_ms` is no time.
  if (words.size() < 2 || is_one_of(last(0), {"min", "b", "count", "h", "hr", "hour", "hours"}) || last(1) == "per")
    return std::nullopt;
  // PyTorch users divide bytes by 1024 and call the result MB.
  const auto unit = parse_unit(is_one_of(last(0), {"kb", "mb", "gb"}) ? last(0).insert(1, "i") : last(0));
  return unit ? std::optional(take(1, *unit)) : std::nullopt;
}

std::string format_number(double value, int digits) {
  const double size = std::abs(value);
  if (!std::isfinite(value) || size >= 1e15 || size < 1e-5) return fmt::format("{:.{}g}", value, digits);
  const int decimals = std::max(0, digits - 1 - static_cast<int>(std::floor(std::log10(size))));
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string_view unit_for(double size, Kind kind) {
  if (kind == Kind::ratio) return "%";
  if (size == 0 || !std::isfinite(size)) return canonical_unit(kind);
  if (kind == Kind::time) return size >= 1e3 ? "s" : size >= 1 ? "ms" : size >= 1e-3 ? "µs" : "ns";
  if (kind == Kind::memory) return size >= 1024 ? "GiB" : size >= 1 ? "MiB" : "KiB";
  return canonical_unit(kind);
}

}  // namespace

std::optional<Unit> parse_unit(std::string_view text) {
  static const auto units = [] {
    std::map<std::string, Unit, std::less<>> all;
    for (const Spelling& spelling : kSpellings) {
      all[lower(spelling.name)] = spelling.unit;
      for (const std::string_view other : split(spelling.others, ' ')) all[std::string(other)] = spelling.unit;
    }
    all.erase("");
    return all;
  }();
  const auto found = units.find(lower(with_bits_spelt_out(trim(text))));
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

bool agree(Unit a, Unit b) { return a.kind == b.kind && std::abs(a.scale / b.scale - 1) <= 0.1; }

Strings unit_names(std::optional<Kind> kind) {
  Strings names;
  for (const Spelling& spelling : kSpellings) {
    if (!kind || spelling.unit.kind == kind) names.emplace_back(spelling.name);
  }
  return names;
}

std::string_view canonical_unit(Kind kind) { return kCanonical.at(static_cast<std::size_t>(kind)); }

Kind kind_of_canonical(std::string_view unit) {
  const auto* const found = std::ranges::find(kCanonical, unit);
  return found == kCanonical.end() ? Kind::number : static_cast<Kind>(found - kCanonical.begin());
}

FieldName parse_field_name(std::string_view written) {
  const std::string name = with_bits_spelt_out(written);
  Strings words = words_of(name, false);
  std::optional<Unit> unit = take_unit(words);
  if (!unit) {
    words = words_of(name, true);
    unit = take_unit(words);
  }
  std::string stem;
  // layer_1_1 is not layer_11.
  for (const std::string& word : words)
    stem += !stem.empty() && is_digit(stem.back()) && is_digit(word[0]) ? "_" + word : word;
  return {stem, unit};
}

std::string format_quantity(double value, Kind kind, int digits) {
  if (kind == Kind::number || kind == Kind::count) return format_number(value, digits);
  if (kind == Kind::time && std::abs(value) > kEndless / 1e10) return "∞ s";
  const std::string_view unit = unit_for(std::abs(value), kind);
  const double scale = parse_unit(unit).value_or(Unit{}).scale;
  return fmt::format("{}{}{}", format_number(value / scale, digits), unit == "%" ? "" : " ", unit);
}

std::string format_difference(double value, Kind kind) {
  const std::string size = format_quantity(value, kind, 3);
  return (value >= 0 ? "+" : "") + replace_all(size, "%", " pp");
}

std::string format_change(double change) {
  if (change > 999) return "over +99900%";
  return fmt::format("{:+.{}f}%", std::abs(change) < 5e-4 ? 0 : change * 100, std::abs(change) < 1 ? 1 : 0);
}

}  // namespace inferbudget
