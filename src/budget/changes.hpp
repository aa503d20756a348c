#pragma once

#include "budget/budget.hpp"

namespace inferbudget {

/// How `after` asks less than `before` did, a line each, old against new. Tightening is not reported.
Strings loosened_budgets(const BudgetFile& before, const BudgetFile& after);

}  // namespace inferbudget
