#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace inferbudget {

using Words = std::span<std::string_view>;

/// Splits text at spaces and control characters.
class WordSplitter {
 public:
  /// It reads up to 64 bytes past the text. The words last until the next call.
  Words split(std::string_view text);

 private:
  std::vector<std::string_view> words_;
};

}  // namespace inferbudget
