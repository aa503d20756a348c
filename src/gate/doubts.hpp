#pragma once

// Why a change that is within its tolerance may still be no reason for a green check.

#include "gate/measure.hpp"

namespace inferbudget {

/// Small losses that have added up, a baseline that is itself in doubt, and a tail that got worse.
Strings doubts_about(const Measured& measured);

/// Whether noise of this size would have hidden a doubling that the tolerance does not allow.
bool is_blind(const Comparison& comparison, double margin);

/// Says so if a far tail has clearly got worse under a budget on the middle. Neither list is empty.
std::string worse_tail(const SeriesList& candidates, const SeriesList& baselines, const Check& check,
                       const Tolerance& tolerance);

}  // namespace inferbudget
