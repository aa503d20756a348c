#include "app/reruns.hpp"

#include <algorithm>
#include <map>

#include "app/inputs.hpp"
#include "app/shell.hpp"
#include "base/error.hpp"
#include "gate/noise.hpp"

namespace inferbudget {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// With fewer, the noise is too poorly known to stop on.
constexpr std::size_t kFirstLook = 3;

/// A check that has failed stays failed: the rule's error rate is for the first time that it does.
class Failures {
 public:
  void restore_and_keep(Verdict& verdict) {
    for (Check& check : verdict.checks) {
      const auto key = std::tuple(check.line, check.name, check.labels);
      if (check.outcome == Outcome::fail) failed_.insert_or_assign(key, check);
      if (failed_.contains(key) && check.outcome != Outcome::error) check = failed_.at(key);
    }
    if (!failed_.empty() && verdict.outcome == Outcome::pass) verdict.outcome = Outcome::fail;
  }

 private:
  std::map<std::tuple<std::size_t, std::string, Labels>, Check> failed_;
};

}  // namespace

Verdict rerun(const BudgetFile& budgets, const Reading& reading, Evidence& evidence, Policy policy,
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
  Failures failures;
  Clock::duration slowest{};
  for (std::size_t round = 1;; ++round) {
    const auto start = Clock::now();
    // Taking turns to go first cancels a machine's steady drift, and whatever the first run warms up for the second.
    if (evidence.paired && round % 2 == 1) run_once("baseline", options.baseline_command, evidence.baselines);
    run_once("candidate", options.command, evidence.candidates);
    if (evidence.paired && round % 2 == 0) run_once("baseline", options.baseline_command, evidence.baselines);
    slowest = std::max(slowest, Clock::now() - start);

    const bool is_out_of_time = round < options.max_runs && Clock::now() + slowest + slowest / 2 > deadline;
    const bool is_last = round == options.max_runs || is_out_of_time;
    const bool may_decide = round >= kFirstLook || is_last;
    policy.false_alarms = kFalseAlarms * (round < kFirstLook ? 1 : sequential_share(round, options.max_runs));
    Verdict verdict = judge(budgets, evidence, policy);
    if (may_decide) failures.restore_and_keep(verdict);
    const auto open = static_cast<std::size_t>(std::ranges::count(verdict.checks, false, &Check::is_settled));
    console.say(fmt::format(
        "inferbudget: {} {} of at most {}{}", evidence.paired ? "pair" : "run", round, options.max_runs,
        may_decide ? fmt::format(", {} of {} undecided", open, counted(verdict.checks.size(), "check")) : ""));
    if (is_out_of_time && open > 0)
      verdict.notes.push_back(fmt::format("the time limit left room for {} a side", counted(round, "run")));
    if (verdict.outcome == Outcome::error || is_last || (may_decide && open == 0)) return verdict;
  }
}

}  // namespace inferbudget
