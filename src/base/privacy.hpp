#pragma once

#include <string>
#include <string_view>

namespace inferbudget {

/// Whether a field that no budget or format chose may be shown: short, stable, and neither a secret nor a prompt.
bool is_fit_to_show(std::string_view key, std::string_view text);

/// The text with anything that looks like a credential starred out.
std::string without_secrets(std::string text);

}  // namespace inferbudget
