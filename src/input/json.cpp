#include "input/json.hpp"

#include "input/json_text.hpp"
#include "input/stream.hpp"
#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace inferbudget {
namespace {

std::string describe(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return "is not UTF-8; save the file as UTF-8";
    case simdjson::DEPTH_ERROR:
      return fmt::format("is nested more than {} levels deep", limits::kJsonDepth);
    case simdjson::NUMBER_ERROR:
      return "has a malformed number";
    case simdjson::STRING_ERROR:
    case simdjson::UNESCAPED_CHARS:
    case simdjson::UNCLOSED_STRING:
      return "has a string with a bad escape, a raw line break or no closing quote";
    default:
      return "is not valid JSON: a comma, colon, quote or bracket is missing or out of place";
  }
}

/// The lines of a malformed value that come before its fault: the longest prefix that parses once it is closed.
std::size_t sound_lines(std::string_view text) {
  JsonParser parser;
  std::size_t sound = 0;
  for (std::size_t broken = contains(text, "\n") ? text.size() : 0; sound + 1 < broken;) {
    const std::size_t middle = sound + (broken - sound) / 2;
    const JsonOutline outline = outline_json(text.substr(0, middle), "\"");
    const simdjson::padded_string prefix(outline.sample);
    Json value;
    const bool parses = outline.sample.empty() || parser.parse_padded(prefix, value) == simdjson::SUCCESS;
    (parses ? sound : broken) = middle;
  }
  return count_bytes(text.substr(0, sound), '\n');
}

}  // namespace

simdjson::error_code JsonParser::parse_strictly(std::string_view text, Json& value) {
  simdjson::error_code error = simdjson::SUCCESS;
  if (parser_.capacity() < text.size()) error = parser_.allocate(text.size() + 4096, limits::kJsonDepth + 2);
  if (error == simdjson::SUCCESS) error = parser_.parse(text.data(), text.size(), false).get(value);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  return error;
}

simdjson::error_code JsonParser::parse_padded(std::string_view text, Json& value) {
  const simdjson::error_code error = parse_strictly(text, value);
  if (error == simdjson::SUCCESS || error == simdjson::DEPTH_ERROR) return error;
  std::string repaired = repair_json(text);
  const std::size_t size = repaired.size();
  repaired.append(simdjson::SIMDJSON_PADDING, ' ');
  return parse_strictly({repaired.data(), size}, value);
}

Json JsonParser::parse(std::string text, const std::string& file, std::size_t line) {
  const std::size_t size = text.size();
  text.append(simdjson::SIMDJSON_PADDING, ' ');
  Json value;
  if (const simdjson::error_code error = parse_padded({text.data(), size}, value)) {
    const std::size_t fault = size <= 16 * limits::kMiB ? sound_lines({text.data(), size}) : 0;
    throw Error("{}:{}: this record {}", file, line + fault, describe(error));
  }
  return value;
}

}  // namespace inferbudget
