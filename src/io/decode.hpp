#pragma once

#include "io/stream.hpp"

namespace inferbudget {

/// The text in these bytes: out of gzip or zstd, in UTF-8, and without a byte-order mark.
Stream as_text(Stream bytes);

inline Stream open_text(const std::string& path) { return as_text(Stream::open(path)); }

}  // namespace inferbudget
