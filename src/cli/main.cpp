#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/program.hpp"

int main(int argc, char** argv) {
  // A closed pipe or a file size limit should be an error that is reported, not a silent death.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // Otherwise each file's buffers go back to the system, and a folder of small files takes twice as long.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  inferbudget::Console console{std::cout, std::cerr, inferbudget::current_environment(), isatty(STDOUT_FILENO) == 1,
                               isatty(STDERR_FILENO) == 1};
  std::exit(inferbudget::run_program({argv + 1, argv + argc}, console));
}
