#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/json_item.hpp"

namespace inferbudget {

/// The text between the values of a record that has been parsed. Programs write record after record with the same keys
/// and spacing, and laying this over the next one is three times as fast as parsing it.
class JsonStencil {
 public:
  /// `root` is an object that is known to be sound.
  void learn(const JsonMember& root);

  /// The record that `text` starts with, if it differs from the one learned only in its values; else an item with no
  /// root. `text` is followed by padding of white space.
  JsonItem match(std::string_view text);

 private:
  /// Fixed text, and then what happens to one member.
  struct Cut {
    enum class Then : std::uint8_t { value, object_begins, object_ends };
    std::uint32_t fixed_offset;
    std::uint32_t fixed_size;
    std::uint32_t member;
    Then then;
    /// The value was a whole number, or a list of them.
    bool was_whole;
  };

  void learn_member(const JsonMember& root, const JsonMember& member, const char*& at);

  std::string fixed_;
  std::vector<Cut> cuts_;
  std::vector<JsonMember> members_;
};

}  // namespace inferbudget
