#pragma once

// Finds where JSON values end, so that they can be cut apart. Whether they are sound is for the parser to say.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream.hpp"
#include "parse/json.hpp"

namespace inferbudget {

/// Follows strings and brackets through text that comes in parts.
class JsonScanner {
 public:
  /// Takes text up to and with the next bracket outside every string, and returns that; or all of it, and returns 0.
  char take_bracket(std::string_view& text);
  [[nodiscard]] std::size_t depth() const { return depth_; }
  [[nodiscard]] bool is_at_top() const { return depth_ == 0 && !in_string_; }

 private:
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
};

/// Overwrites what people and programs write but JSON forbids: a comma before a closing bracket, and half a surrogate
/// pair. Says whether it did.
bool mend_json(std::span<char> text);

/// An object without the bulk of its records.
struct JsonOutline {
  /// A member that is a long list of objects, of which the outline has only the first few.
  struct LongList {
    /// Which of the object's members.
    std::size_t member = 0;
    /// Its bytes in the stream, from its `[` on.
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t line = 0;
  };

  Value object;
  std::vector<LongList> long_lists;
  /// Nothing follows it in the stream.
  bool is_alone = false;
  /// If the outline ends early: its text up to the `[` of the member that it stopped at, and where that `[` is.
  std::string before_stop;
  std::size_t stop_offset = 0;
};

/// Outlines the object that the stream starts with. A list is long from `long_bytes` on. It stops at a list whose
/// key is `stop_at`.
JsonOutline outline_json(Stream stream, JsonParser& parser, std::size_t long_bytes, std::string_view stop_at);

}  // namespace inferbudget
