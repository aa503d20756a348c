#pragma once

#include <cstddef>

#include "io/pipeline.hpp"
#include "parse/record.hpp"

namespace inferbudget {

/// Hands a batch one record for each line that one of the patterns matches; its fields are the named groups.
/// Returns the number of other lines.
std::size_t read_log(Stream& stream, const Strings& patterns, const Pacing& pacing, const BatchMaker& make_batch);

}  // namespace inferbudget
