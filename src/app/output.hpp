#pragma once

#include <string>
#include <string_view>

#include "app/commands.hpp"
#include "gate/verdict.hpp"

namespace inferbudget {

/// Replaces a file whole or not at all; "-" is standard output. It refuses to replace one of the command's inputs.
void write_output(const std::string& path, std::string_view text, const Options& options, Console& console);

/// Prints the table and writes every report that was asked for. Returns the exit status: 2 if one cannot be written.
int deliver(const Verdict& verdict, const Options& options, Console& console);

}  // namespace inferbudget
