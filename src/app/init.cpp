#include "app/inputs.hpp"
#include "app/output.hpp"
#include "base/error.hpp"
#include "budget/starter.hpp"
#include "explain/explain.hpp"
#include "gate/gate.hpp"
#include "io/decode.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

/// The text of a file that has `formats:` or `trace:` and no budgets yet, which the starter completes; else nothing.
std::string definitions_in(const std::string& path) {
  const std::string text = std::filesystem::is_regular_file(path) ? open_text(path).rest() : "";
  const auto has_key = [&](const std::string& key) { return ("\n" + lower(text)).contains("\n" + key + ":"); };
  return (has_key("formats") || has_key("trace")) && !has_key("budgets") ? text + "\n" : "";
}

/// Limits taken from a run with failures or NaN would be meaningless.
void require_healthy(const std::string& path, const Starter& starter, const Evidence& evidence) {
  if (!starter.has_metrics) return;
  Verdict verdict = judge(parse_budget_file(path, starter.metrics), evidence, {});
  explain(verdict, evidence.candidates);
  Strings faults{"no budget was written, because these files are not a healthy run:"};
  for (const Check* check : by_importance(verdict)) {
    if (check->outcome > Outcome::fail || faults.size() > 5) break;
    faults.push_back(fmt::format("{}: {}", check->title(), check->causes.empty() ? check->reason : check->causes[0]));
  }
  if (faults.size() > 1) throw Error("{}", join(faults, "\n"));
}

}  // namespace

int init_command(const Options& options, Console& console) {
  const std::string path = options.output.empty() ? std::string(kDefaultBudget) : options.output;
  const std::string own_path = path == "-" ? std::string(kDefaultBudget) : path;
  const std::string definitions = definitions_in(own_path);
  if (path != "-" && !options.force && definitions.empty() && std::filesystem::is_regular_file(path) &&
      !std::filesystem::is_empty(path)) {
    throw Error("{} exists already; --force replaces it, and -o - prints the new one", path);
  }
  const BudgetFile own = definitions.empty() ? BudgetFile() : parse_budget_file(own_path, definitions);
  const Reading reading{.formats = own.formats, .trace = own.trace, .everything = true, .survey = true};
  const Evidence evidence{{read_with_progress(options.paths, reading, options, console)}};
  const Run& run = evidence.candidates[0];
  if (!run.problems.empty()) throw Error("{}", join(run.problems, "\n"));
  const Starter starter = starter_budget(run);
  if (starter.metrics.empty())
    throw Error(Place{run.name}, "nothing here can be budgeted; inferbudget inspect shows what was read and left out");
  require_healthy(path, starter, evidence);
  write_output(path, definitions + starter.metrics + starter.others, options, console);
  if (path == "-") return 0;

  std::string artifacts;
  for (const std::string& artifact : options.paths)
    artifacts += (options.paths.size() > 1 ? "\n          " : " ") + printable(artifact);
  write_output(
      "-",
      fmt::format("Wrote {0}. Try it:\n\n    inferbudget check {1}{2}\n\nThen add this step after your benchmark, in a "
                  "job with "
                  "'contents: write' and 'pull-requests: write':\n\n    - uses: OWNER/inferbudget@v1\n      with:\n"
                  "        budget: {0}\n        artifacts:{3}{4}\n",
                  printable(path), path == kDefaultBudget ? "" : "-b " + printable(path) + " ", printable(run.name),
                  options.paths.size() > 1 ? " |" : "", artifacts),
      options, console);
  return 0;
}

}  // namespace inferbudget
