#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace inferbudget {

/// What a value measures. Values are held in their kind's canonical unit; `number` has none.
enum class Kind : std::uint8_t { number, count, time, memory, token_rate, frequency, ratio, bandwidth };

struct Unit {
  Kind kind = Kind::number;
  /// Multiply by this to reach the canonical unit.
  double scale = 1;
};

/// Whether two units may stand for the same. MB beside a name that ends in _mb is no contradiction.
bool agree(Unit a, Unit b);

/// The time that a token takes at a rate of 0. It is finite, so that it sorts and is stored like any other.
constexpr double kEndless = 1e30;

/// "ms", "GiB", "tokens/sec", in any letter case.
std::optional<Unit> parse_unit(std::string_view text);
/// The usual spellings, of one kind or of all.
Strings unit_names(std::optional<Kind> kind = {});
std::string_view canonical_unit(Kind kind);
/// The kind whose canonical unit this is, or `number`.
Kind kind_of_canonical(std::string_view unit);

/// A field's name without case, punctuation and unit: `ttft_ms`, `ttftMs` and `TTFT (ms)` are all "ttft" in ms.
struct FieldName {
  std::string stem;
  std::optional<Unit> unit;
};
FieldName parse_field_name(std::string_view written);

/// A value for people, in a unit that suits its size: "1.25 s", "14.5 GiB", "1.6%".
std::string format_quantity(double value, Kind kind, int digits = 4);
/// The same with its sign: "+17 ms". A difference of shares is in percentage points.
std::string format_difference(double value, Kind kind);
/// 0.122 is "+12.2%".
std::string format_change(double change);

}  // namespace inferbudget
