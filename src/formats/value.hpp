#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "input/record.hpp"

namespace inferbudget {

/// Not absent, null, empty, false or 0.
bool is_set(const Value& value);

/// A number, a boolean, or text that spells one.
std::optional<double> number_in(const Value& value, Decimal decimal = Decimal::point);

/// The value as a label, in one spelling for 8, 8.0 and "8".
std::string label_of(const Value& value, Decimal decimal);

/// Whether a field that no budget or format chose may be shown: short, stable, and neither a secret nor a prompt.
bool is_fit_to_show(std::string_view key, std::string_view text);

/// The text with anything that looks like a credential starred out.
std::string without_secrets(std::string text);

}  // namespace inferbudget
