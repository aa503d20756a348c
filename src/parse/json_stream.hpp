#pragma once

#include <cstddef>
#include <string>

#include "io/pipeline.hpp"
#include "parse/record.hpp"

namespace inferbudget {

enum class JsonLayout {
  /// One object after another, as in JSON Lines.
  objects,
  /// The elements of an array, and of any that were appended after it.
  arrays,
  /// The elements of an array within a document.
  member,
};

/// How an array ended.
struct JsonEnding {
  bool is_closed = false;
  /// For a member: what follows its `]`, and the line where that starts.
  std::string tail;
  std::size_t line = 0;
};

/// Hands every value to a batch, in parallel. The stream stands at the first `{` or `[`. A cut or malformed value is an
/// error that gives its line.
JsonEnding read_json(Stream& stream, JsonLayout layout, const Pacing& pacing, const BatchMaker& make_batch);

}  // namespace inferbudget
