#pragma once

#include <vector>

#include "formats/trace/timeline.hpp"
#include "model/profile.hpp"

namespace inferbudget {

bool is_on_device(const SpanKind& kind);

/// A trace's profile, all but the split of its steps.
Profile costs_of(const Timeline& timeline, const std::vector<Interval>& steps);

}  // namespace inferbudget
