#pragma once

#include "formats/reading.hpp"
#include "input/stream.hpp"

namespace inferbudget {

/// Recognises one file by its content and reads it. A file that is not data is passed over, unless it `is_named`.
Run read_artifact(Stream stream, bool is_named, const Reading& reading, const Pacing& pacing);

}  // namespace inferbudget
