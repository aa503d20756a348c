#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/program.hpp"

int main(int argc, char** argv) {
  // A closed pipe or a file size limit should be an error that is reported, not a silent death.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  inferbudget::Console console{std::cout, std::cerr, inferbudget::current_environment(), isatty(STDOUT_FILENO) == 1,
                               isatty(STDERR_FILENO) == 1};
  std::exit(inferbudget::run_program({argv + 1, argv + argc}, console));
}
