#pragma once

#include <cstddef>

#include "input/pipeline.hpp"
#include "input/record.hpp"

namespace inferbudget {

/// Why the text is no RE2 pattern, or nothing if it is one.
std::string pattern_fault(const std::string& pattern, bool needs_named_group);

/// Hands a batch one record for each line that one of the patterns matches; its fields are the named groups.
/// Returns the number of other lines.
std::size_t read_log(Stream& stream, const Strings& patterns, const Pacing& pacing,
                     const BatchMaker<Record>& make_batch);

}  // namespace inferbudget
