#pragma once

// Text from an artifact is shown or stored only where it is known to be a name. A hash stands in for the rest.
// Each of these leaves its own result unchanged, so stored text can pass through them again.

#include <string>
#include <string_view>

namespace inferbudget {

/// The value of a label that a budget or a format chose. Of a command, the program, flags, numbers and short words.
std::string shown_label(std::string_view key, std::string text);

/// Text that nobody chose, such as an object's key: itself if it is one word, or else its fingerprint.
std::string shown_word(std::string_view text);

/// Whether a field that nobody chose may tell series apart: short, the same in every run, and no secret or prompt.
bool is_stable_name(std::string_view key, std::string_view text);

/// The text with anything that looks like a credential starred out. For messages of other programs.
std::string without_secrets(std::string text);

}  // namespace inferbudget
