#pragma once

#include <cstddef>
#include <string>

#include "input/json_walker.hpp"
#include "input/pipeline.hpp"

namespace inferbudget {

enum class JsonLayout {
  /// One value after another: JSON Lines, or a single document.
  sequence,
  /// The elements of an array; the stream stands just past its `[`.
  elements,
};

/// How an array of elements ended.
struct JsonEnding {
  bool closed = false;
  /// What follows its `]`, and the line where that starts.
  std::string tail;
  std::size_t line = 0;
};

/// Hands every value to a batch, in parallel. A cut or malformed value is an error that gives its line.
JsonEnding read_json(Stream& stream, JsonLayout layout, const Pacing& pacing, const BatchMaker<JsonItem>& make_batch);

}  // namespace inferbudget
