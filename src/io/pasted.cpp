#include "io/pasted.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace inferbudget {
namespace {

std::string without_table(std::string_view text) {
  std::string out;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (line.starts_with('|')) line.remove_prefix(1);
    if (line.ends_with('|')) line.remove_suffix(1);
    const bool is_rule = line.find_first_not_of("-: ") == std::string_view::npos;
    out.append(is_rule ? "" : line).push_back('\n');
  }
  return out;
}

/// JSON with every line wrapped in `| … |`.
bool is_json_in_table(std::string_view head) {
  const std::string_view text = trim(head.substr(0, 256));
  const std::size_t start = text.find_first_not_of("|-:[ \t\r\n");
  return text.starts_with('|') && start != std::string_view::npos && text[start] == '{';
}

/// Empties the lines that open and close a Markdown code block, so that the others keep their numbers.
std::string without_fences(std::string_view text) {
  std::string out;
  for (const std::string_view line : split(text, '\n')) {
    const bool is_fence = line.starts_with("```") && std::ranges::all_of(trim(line.substr(3)), is_letter);
    out.append(is_fence ? "" : line).push_back('\n');
  }
  out.pop_back();
  return out;
}

}  // namespace

Stream as_first_written(Stream stream) {
  const std::string_view head = stream.peek(65'536);
  if (head.starts_with("```")) return Stream::of_text(stream.name(), without_fences(stream.rest()));
  if (is_json_in_table(head)) return Stream::of_text(stream.name(), without_table(stream.rest()));
  if (head.contains("\n") || !head.contains("\r") || head.contains('\0')) return stream;
  return Stream::of_text(stream.name(), replace_all(stream.rest(), "\r", "\n"));
}

}  // namespace inferbudget
