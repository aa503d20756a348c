#pragma once

#include <any>
#include <cstddef>
#include <ostream>
#include <string>

#include "base/text.hpp"
#include "history/process.hpp"

namespace inferbudget {

/// The program's surroundings, so that tests can run it in process.
struct Console {
  std::ostream& out;
  std::ostream& err;
  Environment environment;
  bool out_is_terminal = false;
  bool err_is_terminal = false;
  /// Memory that a command is done with. The program ends without taking it apart.
  std::any leftovers;

  [[nodiscard]] bool has_colour(const std::ostream& stream) const;
  /// A line for people on standard error.
  void say(std::string_view text) const;
};

/// Every command's options; each uses its own.
struct Options {
  std::string budget;
  Strings paths;
  Strings runs;
  Strings baselines;
  bool strict = false;
  std::size_t threads = 0;

  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;
  std::string output;
  bool force = false;

  bool history = false;
  std::string key;
  std::string base;
  std::string commit = "HEAD";
  std::string branch = "inferbudget-history";
  std::string remote = "origin";
  std::size_t last = 500;

  std::string command;
  std::string baseline_command;
  std::size_t max_runs = 10;
  double timeout_seconds = 3600;
  std::string keep;

  std::string report;
  std::size_t pull = 0;
  std::string author;
  std::string accept_label = "accept-regression";
  bool comments = true;
};

// Each returns the exit status, and throws Error where it has no report to put a problem in.
int check_command(const Options& options, Console& console);
int ci_command(const Options& options, Console& console);
int comment_command(const Options& options, Console& console);
int history_command(const Options& options, Console& console);
int init_command(const Options& options, Console& console);
int inspect_command(const Options& options, Console& console);
int record_command(const Options& options, Console& console);
int snapshot_command(const Options& options, Console& console);

}  // namespace inferbudget
