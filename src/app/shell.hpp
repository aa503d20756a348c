#pragma once

#include <chrono>
#include <csignal>
#include <string>

#include "history/process.hpp"

namespace inferbudget {

/// Runs benchmark commands, and leaves none of their processes behind. While it lives, Ctrl-C ends a command and not
/// the program, so that there is still a report.
class Shell {
 public:
  Shell();
  ~Shell();
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;

  /// Returns how the command failed ("exited with 3"), or nothing. Its output goes to standard error.
  [[nodiscard]] std::string run(const std::string& command, const Environment& environment,
                                std::chrono::steady_clock::time_point deadline) const;

 private:
  sigset_t awaited_{};
  sigset_t before_{};
};

}  // namespace inferbudget
