#pragma once

#include "app/commands.hpp"
#include "gate/gate.hpp"

namespace inferbudget {

/// Runs the options' commands, adding to `evidence`, until a check fails, none is open, or the runs or the time are
/// used up.
Verdict rerun(const BudgetFile& budgets, const Reading& reading, Evidence& evidence, Policy& policy,
              const Options& options, Console& console);

}  // namespace inferbudget
