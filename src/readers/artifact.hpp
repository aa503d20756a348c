#pragma once

#include "io/stream.hpp"
#include "readers/reading.hpp"

namespace inferbudget {

/// Recognises one file by its bytes and reads it. A file that is not data is passed over, unless it `is_named`.
Run read_artifact(Stream bytes, bool is_named, const Reading& reading, const Pacing& pacing,
                  const Progress& progress = {});

}  // namespace inferbudget
