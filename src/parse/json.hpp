#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "parse/record.hpp"

namespace inferbudget {

/// The one JSON parser: simdjson, which here also takes NaN, the infinities and numbers of any size.
/// A value lasts until the next is parsed.
class JsonParser {
 public:
  using Visit = std::function<void(const Record&)>;

  JsonParser();
  ~JsonParser();
  JsonParser(const JsonParser&) = delete;
  JsonParser& operator=(const JsonParser&) = delete;

  /// One value, whose text starts at `place`. It fails with the line and the cause.
  Value parse(std::string text, const Place& place);

  // These two take text that kPiecePadding spaces follow. They stop at a fault, which `parse` can then name.

  /// Visits objects that follow one another. False at a fault.
  bool visit_objects(std::string_view text, const Visit& visit);
  /// Visits the elements of the array that `text` starts with, and returns what follows it. `text` ends in a `]`.
  std::optional<std::string_view> visit_elements(std::string_view text, const Visit& visit);

 private:
  class Tree;
  std::unique_ptr<Tree> tree_;
};

bool is_utf8(std::string_view text);

}  // namespace inferbudget
