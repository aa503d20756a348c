#pragma once

// Every report is a function of one Verdict, and none of them judges.

#include <cstddef>
#include <string>
#include <vector>

#include "gate/trend.hpp"
#include "gate/verdict.hpp"

namespace inferbudget {

/// GitHub refuses a comment of more than 65,536 characters, and drops a step summary of more than 1 MiB.
constexpr std::size_t kCommentBytes = 64'000;
constexpr std::size_t kSummaryBytes = 1'000'000;

std::string terminal_report(const Verdict& verdict, bool colour);
std::string junit_report(const Verdict& verdict);
/// At most `most_bytes` long. What has to go is the least important, and is counted.
std::string markdown_report(const Verdict& verdict, std::size_t most_bytes = kCommentBytes);
std::string html_report(const Verdict& verdict);
std::string json_report(const Verdict& verdict);
/// The inverse of `json_report`, for text that anyone may have written.
Verdict parse_json_report(std::string text, const std::string& file);

std::string terminal_trends(const std::vector<Trend>& trends, bool colour);
std::string html_trends(const std::vector<Trend>& trends, const std::string& key);

/// What a run holds, for someone about to write a budget.
std::string describe_run(const Run& run, bool colour);

}  // namespace inferbudget
