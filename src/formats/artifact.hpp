#pragma once

#include "formats/planner.hpp"
#include "formats/reading.hpp"
#include "input/stream.hpp"

namespace inferbudget {

/// Recognises one file by its content and reads it. A file that is not data is passed over, unless it `is_named`.
Run read_artifact(Stream stream, bool is_named, const Reading& reading, const Pacing& pacing, Planners& planners);

inline Run read_artifact(Stream stream, bool is_named, const Reading& reading, const Pacing& pacing) {
  Planners planners;
  return read_artifact(std::move(stream), is_named, reading, pacing, planners);
}

}  // namespace inferbudget
