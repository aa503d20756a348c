#include "app/inputs.hpp"
#include "app/output.hpp"
#include "base/error.hpp"
#include "gate/gate.hpp"
#include "history/store.hpp"
#include "report/report.hpp"

namespace inferbudget {

int history_command(const Options& options, Console& console) {
  const BudgetFile budgets = load_budgets(options);
  const Repository repository(options.remote, console.environment);
  const std::string newest = options.base.empty() ? repository.default_branch_tip() : repository.resolve(options.base);
  const History history = Store(repository, options.branch, options.key)
                              .load(newest, options.last, std::bind_front(keeps_error_budget, std::cref(budgets)));
  for (const std::string& damage : history.damage) console.say("passed over a record: " + damage);
  if (history.runs.empty()) throw Error("history: {}", history.description);
  const std::vector<Trend> trends = trends_of(budgets, history.runs);
  if (trends.empty()) throw Error("the newest recorded run has nothing for the budgets in {}", budgets.path);
  if (!options.html.empty()) write_output(options.html, html_trends(trends, options.key), options, console);
  if (options.html != "-")
    write_output("-", terminal_trends(trends, console.has_colour(console.out)), options, console);
  return 0;
}

}  // namespace inferbudget
