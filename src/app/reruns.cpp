#include "app/reruns.hpp"

#include <algorithm>
#include <ranges>

#include "app/inputs.hpp"
#include "app/shell.hpp"
#include "base/error.hpp"
#include "gate/outputs.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// The values of the first few checks that have failed or are open; or else of any.
std::string progress_of(const Verdict& verdict) {
  constexpr std::size_t kShown = 3;
  std::vector<const Check*> checks = by_importance(verdict);
  std::ranges::stable_partition(
      checks, [](const Check* check) { return check->outcome == Outcome::fail || !check->is_settled; });
  Strings parts;
  for (const Check* check : checks | std::views::take(kShown)) {
    const std::string change = change_cell(*check);
    parts.push_back(fmt::format("{} {}{}{}", printable(check->title()), quantity_cell(check->value, check->kind),
                                change.empty() ? "" : " (" + change + ")", check->is_settled ? "" : ", open"));
  }
  return join(parts, "; ") + (checks.size() > kShown ? "; …" : "");
}

}  // namespace

Verdict rerun(const BudgetFile& budgets, const Reading& reading, Evidence& evidence, Policy& policy,
              const Options& options, Console& console) {
  const Shell shell;
  const TemporaryFolder scratch;
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                           std::chrono::duration<double>(options.timeout_seconds));
  const auto run_once = [&](const std::string& side, const std::string& command, std::vector<Run>& runs) {
    const std::string name = fmt::format("{}-{:02}", side, runs.size() + 1);
    const fs::path folder = fs::absolute(options.keep.empty() ? scratch.path() : fs::path(options.keep)) / name;
    if (!fs::create_directories(folder)) throw Error("{} exists already; give --keep a new folder", folder.string());
    Environment environment = console.environment;
    environment["INFERBUDGET_OUT"] = folder.string();
    environment.erase("GITHUB_TOKEN");
    if (const std::string failure = shell.run(command, environment, deadline); !failure.empty()) {
      throw Error("the {}'s command {} in run {}", side, failure, runs.size() + 1);
    }
    if (fs::is_empty(folder)) throw Error("the {}'s command left nothing in $INFERBUDGET_OUT", side);
    runs.push_back(read_with_progress({folder.string()}, reading, options, console));
    runs.back().name = name;
    if (options.keep.empty()) fs::remove_all(folder);
  };

  evidence.paired = !options.baseline_command.empty();
  evidence.baselines_are_named = evidence.baselines_are_named || evidence.paired;
  Clock::duration slowest{};
  for (std::size_t round = 1;; ++round) {
    const auto start = Clock::now();
    // Taking turns to go first cancels a machine's steady drift, and whatever the first run warms up for the second.
    if (evidence.paired && round % 2 == 1) run_once("baseline", options.baseline_command, evidence.baselines);
    run_once("candidate", options.command, evidence.candidates);
    if (evidence.paired && round % 2 == 0) run_once("baseline", options.baseline_command, evidence.baselines);
    compare_outputs(budgets, evidence, evidence.candidates.back(), threads_for(options));
    slowest = std::max(slowest, Clock::now() - start);

    const bool is_out_of_time = round < options.max_runs && Clock::now() + slowest + slowest / 2 > deadline;
    const bool is_last = round == options.max_runs || is_out_of_time;
    policy.most_runs = is_last ? round : options.max_runs;
    Verdict verdict = judge(budgets, evidence, policy);
    const auto open = static_cast<std::size_t>(std::ranges::count(verdict.checks, false, &Check::is_settled));
    console.say(fmt::format("inferbudget: {} {} of at most {}, {} of {} open: {}", evidence.paired ? "pair" : "run",
                            round, options.max_runs, open, counted(verdict.checks.size(), "check"),
                            progress_of(verdict)));
    if (is_out_of_time && open > 0)
      verdict.notes.push_back(fmt::format("the time limit left room for {} a side", counted(round, "run")));
    if (verdict.outcome == Outcome::error || verdict.count(Outcome::fail) > 0 || is_last || open == 0) return verdict;
  }
}

}  // namespace inferbudget
