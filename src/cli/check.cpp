#include "cli/output.hpp"
#include "cli/session.hpp"

namespace inferbudget {

int check_command(const Options& options, Console& console) {
  return deliver(Session(options, console).verdict(), options, console);
}

}  // namespace inferbudget
