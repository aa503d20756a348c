// Any bytes as a budget file: an error, or budgets that can be judged.
#include <cstdint>

#include "base/error.hpp"
#include "budget/changes.hpp"
#include "gate/gate.hpp"
#include "readers/artifact.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace inferbudget;
  try {
    const BudgetFile file = parse_budget_file("budget", std::string(data, data + size));
    static_cast<void>(loosened_budgets(file, {}));
    const Run run = read_artifact(Stream::of_text("a", R"({"ttft_ms": 1, "a": [{"b": 2}], "c": {"d": "e"}})"), true,
                                  file.reading(), {});
    static_cast<void>(judge(file, {{run}, {run}}, {}));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
