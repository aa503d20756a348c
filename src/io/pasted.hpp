#pragma once

#include "io/stream.hpp"

namespace inferbudget {

/// Undoes what copying from a web page, and old spreadsheets, do to a whole file.
Stream as_first_written(Stream stream);

}  // namespace inferbudget
