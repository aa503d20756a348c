#pragma once

#include <string>

#include "app/commands.hpp"
#include "budget/budget.hpp"

namespace inferbudget {

constexpr std::string_view kDefaultBudget = "inferbudget.yaml";

/// The budget file that the options name, or the default one.
BudgetFile load_budgets(const Options& options);
/// For commands that can do without: no budgets, if none is named and the default one is not there.
BudgetFile load_budgets_if_any(const Options& options);

/// Reads one run, with a progress bar on a terminal if it takes long.
Run read_with_progress(const Strings& paths, Reading reading, const Options& options, Console& console);

/// Reads all that a snapshot keeps. A run with a broken file, or with no artifact, is an error.
std::string snapshot_of(const Options& options, Console& console);

/// The outputs that budgets with this `reference` are held against.
Run read_reference(const std::string& path, const BudgetFile& budgets, const Options& options, Console& console);

std::size_t threads_for(const Options& options);

}  // namespace inferbudget
