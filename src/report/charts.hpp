#pragma once

// Inline SVG, coloured by the page's style sheet.

#include <string>
#include <string_view>

#include "gate/trend.hpp"
#include "gate/verdict.hpp"

namespace inferbudget {

std::string escape_html(std::string_view text);

/// The check's samples above the baseline's, with the limits drawn in; empty if it has no spread to show.
std::string distribution_chart(const Check& check);

/// The baseline runs and then this one; empty without a history.
std::string history_chart(const Check& check);

std::string trend_chart(const Trend& trend);

}  // namespace inferbudget
