#include "cli/inputs.hpp"
#include "cli/output.hpp"

namespace inferbudget {

int snapshot_command(const Options& options, Console& console) {
  write_output(options.output, snapshot_of(options, console), options, console);
  return 0;
}

}  // namespace inferbudget
