#include "app/inputs.hpp"
#include "app/output.hpp"
#include "base/error.hpp"
#include "report/report.hpp"

namespace inferbudget {

int inspect_command(const Options& options, Console& console) {
  const BudgetFile budgets = load_budgets_if_any(options);
  const Run run = read_with_progress(
      options.paths, {.formats = budgets.formats, .trace = budgets.trace, .everything = true, .survey = true}, options,
      console);
  write_output("-", describe_run(run, console.has_colour(console.out)), options, console);
  if (run.problems.empty() && run.sources.empty()) throw Error(Place{run.name}, "none of the files is an artifact");
  return run.problems.empty() ? 0 : 2;
}

}  // namespace inferbudget
