#pragma once

#include "input/stream.hpp"

namespace inferbudget {

/// The content of a gzip or zstd stream; any other stream as it is.
Stream decompressed(Stream stream);

/// The text without its byte-order mark, converted if that mark says UTF-16.
Stream as_utf8(Stream stream);

}  // namespace inferbudget
