#include "report/markdown_text.hpp"

#include <fmt/format.h>

#include <array>

#include "report/words.hpp"

namespace inferbudget::markdown {
namespace {

/// Whether Markdown and GitHub leave a word alone: no markup, mention, link, reference or emoji code.
bool is_inert(std::string_view word) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("%+-.,;'/()=").contains(c) ||
           static_cast<unsigned char>(c) > 127;
  };
  const std::string lowered = lower(word);
  return std::ranges::all_of(word, is_plain) && !lowered.contains("www.") && !lowered.contains("gh-");
}

}  // namespace

std::string_view icon(Outcome outcome) {
  static constexpr auto kIcons = std::to_array<std::string_view>({"🚫", "❌", "⚠️", "❔", "☑️", "⏭️", "✅"});
  return kIcons.at(static_cast<std::size_t>(outcome));
}

std::string fence_for(std::string_view text, std::size_t shortest) {
  std::string fence(shortest, '`');
  while (text.contains(fence)) fence += '`';
  return fence;
}

std::string code(std::string_view text) {
  const std::string fence = fence_for(text, 1);
  const std::string_view gap = fence.size() > 1 ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, gap, text);
}

std::string prose(std::string_view text, std::size_t most_bytes) {
  const std::string line = printable(shorten(text, most_bytes));
  Strings words;
  for (std::string_view word : split(line, ' ')) {
    const std::size_t end = word.find_last_not_of(",;:") + 1;
    const std::string_view punctuation = word.substr(end);
    word = word.substr(0, end);
    if (!word.empty() || !punctuation.empty())
      words.push_back((is_inert(word) ? std::string(word) : code(word)).append(punctuation));
  }
  return join(words, " ");
}

std::string cell(const std::string& markdown) { return replace_all(replace_all(markdown, "\\|", "\\ |"), "|", "\\|"); }
std::string unbroken(const std::string& text) { return replace_all(prose(text), " ", "&nbsp;"); }

}  // namespace inferbudget::markdown
