#include <fmt/format.h>

#include "app/inputs.hpp"
#include "history/store.hpp"

namespace inferbudget {

int record_command(const Options& options, Console& console) {
  const Repository repository(options.remote, console.environment);
  const std::string commit = repository.resolve(options.commit);
  Store(repository, options.branch, options.key).record(commit, snapshot_of(options, console));
  console.say(fmt::format("recorded {} on {}", commit.substr(0, 7), options.branch));
  return 0;
}

}  // namespace inferbudget
