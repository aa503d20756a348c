#pragma once

#include "app/commands.hpp"

namespace inferbudget {

/// The whole program. Returns its exit status.
int run_program(const Strings& arguments, Console& console);

}  // namespace inferbudget
