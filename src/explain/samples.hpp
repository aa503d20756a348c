#pragma once

// Causes that a check's own samples show. Each takes a check that has a series, and returns "" if nothing stands out.

#include <string>

#include "gate/verdict.hpp"

namespace inferbudget {

std::vector<Contribution> contributions(const std::vector<Part>& parts, const std::vector<Part>& before);
decltype(Check::breakdowns) stage_breakdowns(const Check& check);

/// Which part of a sum moved; without a baseline, which part is most of it.
std::string moved_stage(const Check& check);
/// Whether the whole distribution moved, or only its tail.
std::string moved_quantiles(const Check& check);
/// Steady growth, a step within the run, or a higher level throughout.
std::string memory_course(const Check& check);

}  // namespace inferbudget
