#pragma once

#include <simdjson.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "input/pipeline.hpp"

namespace inferbudget {

using Json = simdjson::dom::element;

/// simdjson, with the repairs of `repair_json` where it needs them. A value lasts until the next parse.
class JsonParser {
 public:
  /// `text` is followed by simdjson's padding.
  simdjson::error_code parse_padded(std::string_view text, Json& value);
  /// Fails with the file, the line and the cause.
  Json parse(std::string text, const std::string& file, std::size_t line);

 private:
  simdjson::error_code parse_strictly(std::string_view text, Json& value);

  simdjson::dom::parser parser_;
};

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
JsonEnding read_json(Stream& stream, JsonLayout layout, const Pacing& pacing, const BatchMaker<Json>& make_batch);

}  // namespace inferbudget
