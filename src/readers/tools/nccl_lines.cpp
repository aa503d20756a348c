#include "readers/tools/nccl_lines.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "io/pipeline.hpp"

namespace inferbudget::nccl {
namespace {

/// Where `[1,0]` or `[1,0][host:7]` starts, if the text ends with one.
std::size_t start_of_tag(std::string_view text) {
  constexpr std::size_t kLongest = 300;
  for (int groups = 0; groups < 2 && text.ends_with(']'); ++groups) {
    std::size_t open = text.size() - 1;
    bool is_job = true;
    for (; open > 0 && text[open - 1] != '['; --open) {
      if (text[open - 1] == '\n' || text.size() - open > kLongest) return std::string_view::npos;
      is_job = is_job && (is_digit(text[open - 1]) || text[open - 1] == ',');
    }
    if (open == 0 || is_job) return open - 1;
    text = text.substr(0, open - 1);
  }
  return std::string_view::npos;
}

}  // namespace

Section::Event Section::read_comment(std::string_view line) {
  const std::string_view text = after_space(line.substr(1));
  if (constexpr std::string_view kTitle = "Collective test starting:"; text.starts_with(kTitle)) {
    const std::string_view name = trim(text.substr(kTitle.size()));
    collective = replace_all(name.substr(0, name.find(' ')), "_perf", "");
  } else if (text.starts_with("Rank ")) {
    ++ranks;
  } else if (text.starts_with("size ")) {
    half_width = text.contains("i_min") ? 2 * kGroup : kGroup;
  } else if (line.contains(" nThread ")) {
    unnamed_tests += collective.empty() ? 1 : 0;
    *this = {.collective = collective, .unnamed_tests = unnamed_tests, .is_running = true};
    return Event::begins;
  } else if (text.starts_with("Out of bounds values")) {
    is_running = false;
    return text.contains(" OK") && !text.contains(" FAILED") ? Event::passes : Event::fails;
  }
  return Event::none;
}

void Section::skim(std::string_view text) {
  std::string copy;
  for (std::size_t mark = 0; (mark = text.find('#')) != std::string_view::npos;) {
    const std::size_t begin = text.rfind('\n', mark) + 1;
    const std::size_t end = std::min(text.find('\n', mark), text.size());
    copy.resize(std::max(copy.size(), end - begin + kPiecePadding));
    blank_tags({copy.data(), text.copy(copy.data(), end - begin, begin)});
    const std::string_view line = without_prefix({copy.data(), end - begin});
    if (line.starts_with('#')) read_comment(line);
    text.remove_prefix(end);
  }
}

void blank_tags(std::span<char> text) {
  constexpr std::string_view kOut = "<stdout>:";
  const std::string_view view(text.data(), text.size());
  // Each tag waits until the next is found: to read what has just been overwritten would stall the processor.
  std::span<char> waiting;
  const auto blank = [&](std::span<char> next) { std::ranges::fill(std::exchange(waiting, next), ' '); };
  for (std::size_t block = 0; block < text.size(); block += 32) {
    const char* const bytes = &text[block];
    for (auto marks = bytes_equal(bytes, '<') | bytes_equal(bytes + 16, '<') << 16U; marks != 0; marks &= marks - 1) {
      const std::size_t at = std::min(block + static_cast<std::size_t>(std::countr_zero(marks)), text.size());
      if (!view.substr(at).starts_with(kOut) && !view.substr(at).starts_with("<stderr>:")) continue;
      const std::size_t start = start_of_tag(view.substr(0, at));
      if (start != std::string_view::npos) blank(text.subspan(start, at + kOut.size() - start));
    }
  }
  blank({});
}

std::size_t lead_of(Words row) {
  const std::size_t root = row.size() > 3 && !is_cell(row[3]) ? 4 : 3;
  // A time of so few digits has a decimal point.
  const bool has_root = root < row.size() &&
                        (row[root] == "-1" || (row[root].size() <= 4 && leading_digits(row[root]) == row[root].size()));
  return root + (has_root ? 1 : 0);
}

}  // namespace inferbudget::nccl
