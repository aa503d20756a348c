#pragma once

#include <vector>

#include "report/markdown_text.hpp"

namespace inferbudget::markdown {

/// Several budgets over the same loads: a row for each load, and a column for each budget.
struct Sweep {
  /// Each row has a check, or null, for each column.
  std::vector<std::vector<const Check*>> rows;
  /// One check of each column.
  std::vector<const Check*> columns;
  Outcome worst = Outcome::pass;
};

/// Takes the checks that make up sweeps out of `checks`.
std::vector<Sweep> take_sweeps(std::vector<const Check*>& checks);

/// The table, and under it the reasons and causes of the worst checks.
void add_sweep(const Sweep& sweep, Page& page);

}  // namespace inferbudget::markdown
