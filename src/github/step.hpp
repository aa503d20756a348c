#pragma once

// What a step tells the runner.

#include <map>
#include <string>
#include <string_view>

#include "gate/verdict.hpp"
#include "history/process.hpp"

namespace inferbudget {

/// One workflow command, such as `::warning::text`, with everything in it escaped.
std::string workflow_command(std::string_view name, std::string_view message,
                             const std::map<std::string, std::string>& properties = {});

/// Commands that mark the lines of the budgets that broke, as many as GitHub shows.
std::string annotations(const Verdict& verdict, const Environment& environment);

void append_summary(const Verdict& verdict, const Environment& environment);
void set_outputs(const std::map<std::string, std::string>& outputs, const Environment& environment);

}  // namespace inferbudget
