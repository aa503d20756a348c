#include "app/inputs.hpp"
#include "app/output.hpp"

namespace inferbudget {

int snapshot_command(const Options& options, Console& console) {
  write_output(options.output, snapshot_of(options, console), options, console);
  return 0;
}

}  // namespace inferbudget
