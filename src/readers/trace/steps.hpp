#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/query.hpp"
#include "model/series.hpp"
#include "readers/opened_file.hpp"
#include "readers/trace/timeline.hpp"

namespace inferbudget {

/// The distinct `span` patterns of the queries, in the order that `SpanKind::patterns` counts them.
Strings span_patterns(const std::vector<Query>& queries);

/// Whether torch_npu wrote the trace.
bool is_ascend(const Timeline& timeline);

/// Emits a record for each step and device, and gives `source` its profile. `envelope` is what surrounds the events.
/// docs/metrics.md has the definitions.
void measure_steps(Timeline& timeline, const Value& envelope, const std::vector<Query>& queries, const Emit& emit,
                   Source& source);

}  // namespace inferbudget
