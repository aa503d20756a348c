#pragma once

// Users' text as Markdown that is only text.

#include <algorithm>
#include <string>
#include <string_view>

#include "gate/verdict.hpp"

namespace inferbudget::markdown {

std::string_view icon(Outcome outcome);
/// A run of backticks that the text does not hold.
std::string fence_for(std::string_view text, std::size_t shortest);
std::string code(std::string_view text);
/// Any text as a line of prose. Words that could be more than text go into code spans.
std::string prose(std::string_view text, std::size_t most_bytes = 400);
/// Prose that does not wrap.
std::string unbroken(const std::string& text);
/// Within a table a bar ends the cell, even in a code span.
std::string cell(const std::string& markdown);

/// Adds text while it fits, keeping room for the closing lines.
class Page {
 public:
  explicit Page(std::size_t most_bytes) : room_(most_bytes - std::min<std::size_t>(most_bytes, 1500)) {}

  bool add(const std::string& text) {
    if (text_.size() + text.size() > room_) return false;
    text_ += text;
    return true;
  }
  /// For the few short lines that close what was opened.
  void close(const std::string& text) { text_ += text; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::size_t room_;
  std::string text_;
};

}  // namespace inferbudget::markdown
