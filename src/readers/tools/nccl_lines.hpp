#pragma once

// The lines of an nccl-tests log:
// #       size    count   type  redop  root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
//     33554432  4194304 double    sum    -1   182.87  183.49  321.10      0   182.88  183.48  321.08      0
// Old versions have no root; new ones can add columns to each half, and a timestamp. Launchers prefix lines, mpirun's
// tag also lands inside rows, and NCCL's own log lines come between rows and between the parts of one. But for `skim`,
// these functions take text that padding follows.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "io/bytes.hpp"
#include "readers/tools/nccl_words.hpp"

namespace inferbudget::nccl {

/// nccl-tests prints this many cells at a time.
constexpr std::size_t kGroup = 4;

/// What the comments so far say about the rows below them.
struct Section {
  enum class Event { none, begins, passes, fails };
  /// The line starts with "#".
  Event read_comment(std::string_view line);
  /// Reads every comment in text that is left as it is.
  void skim(std::string_view text);

  std::string collective;
  /// Without a name, the tests of one log are told apart by their order.
  std::size_t unnamed_tests = 0;
  std::size_t ranks = 0;
  /// The columns of the out-of-place half, and of the in-place one.
  std::size_t half_width = kGroup;
  bool is_running = false;
};

/// Overwrites each `[1,0]<stdout>:` with spaces.
void blank_tags(std::span<char> text);

inline std::string_view after_space(std::string_view text) {
  std::size_t at = 0;
  std::uint32_t inside = 0;
  while ((inside = bytes_between(text.data() + at, '!', 0xFF)) == 0 && at < text.size()) at += 16;
  return text.substr(std::min(at + static_cast<std::size_t>(std::countr_zero(inside)), text.size()));
}

inline std::size_t leading_digits(std::string_view padded) {
  return std::min(static_cast<std::size_t>(std::countr_one(bytes_between(padded.data(), '0', '9'))), padded.size());
}

/// The line without Slurm's `0: `, and without the spaces that it starts with.
inline std::string_view without_prefix(std::string_view line) {
  line = after_space(line);
  const std::size_t digits = leading_digits(line);
  return digits > 0 && line.substr(digits).starts_with(": ") ? after_space(line.substr(digits + 2)) : line;
}

inline bool is_cell(std::string_view word) {
  const bool may_be_number = word[0] <= '9' || to_lower(word[0]) == 'n' || to_lower(word[0]) == 'i';
  return leading_digits(word) == word.size() || (may_be_number && (parse_number(word) || word == "N/A"));
}

/// How many of a row's words come before the measurements.
std::size_t lead_of(Words row);

}  // namespace inferbudget::nccl
