#pragma once

#include "readers/json/json_file.hpp"

namespace inferbudget {

/// Chrome's trace format: a document with `traceEvents`, or the events alone.
bool is_trace(const Value& first);
Run read_trace(JsonFile& json);

}  // namespace inferbudget
