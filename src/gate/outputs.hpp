#pragma once

#include "gate/measure.hpp"

namespace inferbudget {

/// Gives a run's series of outputs their samples, by comparing them with each budget's reference or the newest
/// baseline. A run is judged only after this.
void compare_outputs(const BudgetFile& budgets, const Evidence& evidence, Run& run, std::size_t threads);

/// For a check of outputs that broke its limit: it is open if the baseline's own runs break it about as much.
void judge_determinism(Check& check, Strings& reasons);

/// The standard error of a change in accuracy, by question where both sides have the answers.
double sampling_error(const Series& own, const Series& baseline);

}  // namespace inferbudget
