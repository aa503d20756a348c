// Any bytes as a snapshot: an error, or a run that can be judged, explained and reported.
#include "readers/snapshot/snapshot.hpp"

#include <cstdint>

#include "base/error.hpp"
#include "explain/explain.hpp"
#include "gate/gate.hpp"
#include "report/report.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace inferbudget;
  static const BudgetFile budgets = parse_budget_file(
      "budget",
      "budgets: [{metric: ttft, max: 1 ms, max_regression: 0%}, {metric: peak_gpu_memory, max: 1 MiB},"
      " {metric: allreduce_wait_share, max: 1%, max_regression: 1 pp}]");
  try {
    const Run run = read_snapshot(std::string(data, data + size), "snapshot", true);
    const Evidence evidence{{run}, {run, run}};
    Verdict verdict = judge(budgets, evidence, {});
    explain(verdict, evidence.candidates);
    static_cast<void>(html_report(verdict) + markdown_report(verdict) + json_report(verdict) + write_snapshot(run) +
                      describe_run(run, false));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
