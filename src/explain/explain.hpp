#pragma once

#include <vector>

#include "gate/verdict.hpp"

namespace inferbudget {

/// Gives each check that got worse at most three lines of cause, and every check its breakdowns. `runs` are the
/// candidate's. Where nothing stands out, nothing is said.
void explain(Verdict& verdict, const std::vector<Run>& runs);

}  // namespace inferbudget
