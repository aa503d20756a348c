// Any bytes behind each tensor format's signature: an error, or a run whose outputs can be compared and stored.
#include <cstdint>

#include "base/error.hpp"
#include "gate/outputs.hpp"
#include "readers/artifact.hpp"
#include "readers/snapshot/snapshot.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace inferbudget;
  using namespace std::string_literals;
  static const BudgetFile budgets =
      parse_budget_file("budget", "budgets: [{metric: output_match, min: 100%}, {metric: output_cosine, min: 1}]");
  for (const std::string& signature : {""s, "GGUF\3\0\0\0"s, "\x93NUMPY\1\0"s}) {
    try {
      Run run = read_artifact(Stream::of_text("tensors", signature + std::string(data, data + size)), true,
                              budgets.reading(), {});
      compare_outputs(budgets, {.baselines = {run}}, run, 1);
      static_cast<void>(write_snapshot(run));
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
