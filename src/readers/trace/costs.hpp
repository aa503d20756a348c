#pragma once

#include <vector>

#include "model/profile.hpp"
#include "readers/trace/timeline.hpp"

namespace inferbudget {

bool is_on_device(const SpanKind& kind);

/// A trace's profile, all but the split of its steps.
Profile costs_of(const Timeline& timeline, const std::vector<Interval>& steps);

}  // namespace inferbudget
