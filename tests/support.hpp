#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "readers/reading.hpp"

namespace inferbudget::test {

/// Reads text as one artifact, with every metric that it has, and the queries of `reading`.
Run read_text(std::string text, const std::string& name = "run.json", Reading reading = {});
/// The error that reading it gives, or "".
std::string refusal(std::string text, const std::string& name = "run.json", Reading reading = {});

/// A statistic of each of the metric's series, in the order of the file.
std::vector<double> values(const Run& run, std::string_view metric, std::string_view stat = "median");
/// The same, where there has to be one series.
doctest::Approx value(const Run& run, std::string_view metric, std::string_view stat = "median");

std::string project_file(const std::string& path);

}  // namespace inferbudget::test

/// Shows the whole text if it lacks the part.
#define CHECK_SAYS(text, part) \
  [&](const std::string& whole_text) { CHECK_MESSAGE(whole_text.contains(part), whole_text); }(text)
