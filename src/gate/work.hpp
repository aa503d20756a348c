#pragma once

// Less work, or other work, looks like a change in speed.

#include "gate/measure.hpp"

namespace inferbudget {

/// Notes where the candidate has far fewer samples than the baseline, or requests of another length.
void compare_work(const SeriesList& candidates, const Series& baseline, Measured& measured);

/// Stops the check for what `compare_work` found, and puts that first among the reasons.
void judge_work(Measured& measured, const Policy& policy, Strings& reasons);

}  // namespace inferbudget
