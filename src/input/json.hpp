#pragma once

#include <simdjson.h>

#include <cstddef>
#include <string>
#include <string_view>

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

}  // namespace inferbudget
