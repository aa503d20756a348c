#include "app/session.hpp"

#include "app/inputs.hpp"
#include "app/reruns.hpp"
#include "base/error.hpp"
#include "budget/changes.hpp"
#include "explain/explain.hpp"
#include "gate/outputs.hpp"
#include "readers/snapshot/snapshot.hpp"

namespace inferbudget {
namespace {

/// Enough for the noise, and for small losses to show.
constexpr std::size_t kHistoryRuns = 50;

}  // namespace

void Session::gather_baselines(const Reading& reading) {
  for (const std::string& path : options_.baselines) {
    evidence_.baselines.push_back(read_with_progress({path}, reading, options_, console_));
    evidence_.baselines_are_named = true;
    if (!keeps_error_budget(budgets_, evidence_.baselines.back()))
      baseline_notes_.push_back(path + ": this baseline has more failed requests than the budget allows");
  }
  if (!options_.history) return;
  const Repository& repository = repository_.emplace(options_.remote, console_.environment);
  const Event event = read_event(console_.environment);
  require_measured_commit(event, repository);
  const auto base = options_.base.empty() ? base_commit(event, repository) : repository.resolve(options_.base);
  baseline_ = "none, because this is the first commit";
  if (!base) return;
  base_ = *base;
  if (options_.baseline_command.empty()) {
    History history = Store(repository, options_.branch, options_.key)
                          .load(base_, kHistoryRuns, std::bind_front(keeps_error_budget, std::cref(budgets_)));
    for (const std::string& damage : history.damage) baseline_notes_.push_back("passed over a record: " + damage);
    evidence_.baselines = std::move(history.runs);
    baseline_ = std::move(history.description);
  }
  if (!event.is_on_default_branch) compare_budgets(repository);
}

/// The base's budget file is the one that gated its recorded runs, or has this one's name, or is gone now.
void Session::compare_budgets(const Repository& repository) {
  const auto compare = [&](const std::string& path) {
    const auto text = path.empty() ? std::nullopt : repository.file_at(base_, path);
    try {
      if (text) loosened_ = loosened_budgets(parse_budget_file(path, *text), budgets_);
    } catch (const Error&) {
      if (path != budgets_.path) return false;
      baseline_notes_.emplace_back("the base commit's budget file is broken, so it was not compared with this one");
    }
    return text.has_value();
  };
  if ((!evidence_.baselines.empty() && compare(evidence_.baselines.back().budget_path)) || compare(budgets_.path))
    return;
  for (const std::string& path : repository.files_gone_since(base_)) {
    if ((path.ends_with(".yaml") || path.ends_with(".yml")) && compare(path)) return;
  }
}

Strings Session::unrecorded_commits() const {
  // A merge queue holds at most a hundred entries.
  constexpr std::size_t kMostCommits = 100;
  if (!repository_ || evidence_.paired || evidence_.baselines.empty()) return {};
  Strings commits = repository_->ancestors(base_, kMostCommits);
  commits.erase(std::ranges::find(commits, evidence_.baselines.back().name), commits.end());
  return commits;
}

Verdict Session::verdict(bool accepts_regressions) {
  policy_ = {options_.strict, accepts_regressions};
  std::string stage = "usage";
  bool is_running = false;
  try {
    const bool reruns = !options_.command.empty();
    if (!reruns && options_.paths.empty() && options_.runs.empty() && !options_.baselines.empty())
      throw Error("name the artifacts to check before --baseline, which takes every path after it");
    if (reruns != (options_.paths.empty() && options_.runs.empty()))
      throw Error("name either the artifacts to check or a command to run");
    if (!options_.baseline_command.empty() && !options_.baselines.empty())
      throw Error("give --baseline or --baseline-command, not both");
    stage = "budget";
    budgets_ = load_budgets(options_);
    Reading reading = budgets_.reading();
    reading.everything = reads_everything;
    stage = "artifact";
    if (!options_.paths.empty())
      evidence_.candidates.push_back(read_with_progress(options_.paths, reading, options_, console_));
    for (const std::string& path : options_.runs)
      evidence_.candidates.push_back(read_with_progress({path}, reading, options_, console_));
    stage = "baseline";
    gather_baselines(reading);
    for (const Budget& budget : budgets_.budgets) {
      const std::string& path = budget.query.pairing.reference;
      if (!path.empty() && !evidence_.references.contains(path))
        evidence_.references[path] = read_reference(path, budgets_, options_, console_);
    }
    for (Run& run : evidence_.candidates) compare_outputs(budgets_, evidence_, run, threads_for(options_));
    stage = "run";
    is_running = true;
    if (!options_.baseline_command.empty()) baseline_.clear();
    return finished(reruns ? rerun(budgets_, reading, evidence_, policy_, options_, console_)
                           : judge(budgets_, evidence_, policy_));
  } catch (const std::exception& error) {
    Verdict verdict{.budget_path = budgets_.path, .key = options_.key};
    verdict.add_problem(
        stage, dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "there is not enough memory" : error.what());
    evidence_.baselines.clear();
    if (is_running) evidence_.candidates.clear();
    return verdict;
  }
}

Verdict Session::with_regressions_accepted() {
  policy_.accepts_regressions = true;
  return finished(judge(budgets_, evidence_, policy_));
}

Verdict Session::finished(Verdict verdict) const {
  explain(verdict, evidence_.candidates);
  verdict.key = options_.key;
  const bool lacks_any = !options_.history && evidence_.baselines.empty() && verdict.count(Outcome::skipped) > 0;
  verdict.baseline = lacks_any ? "none; give --baseline or --history" : baseline_;
  verdict.loosened = loosened_;
  verdict.notes.insert(verdict.notes.end(), baseline_notes_.begin(), baseline_notes_.end());
  return verdict;
}

bool Session::record() {
  if (!repository_ || evidence_.candidates.empty()) return false;
  require_measured_commit(read_event(console_.environment), *repository_);
  // Repetitions in one job share a machine and an hour, so the history takes only one of them.
  Run& run = evidence_.candidates.front();
  run.budget_path = std::filesystem::proximate(budgets_.path);
  if (!run.problems.empty() || run.series.empty()) return false;
  Store(*repository_, options_.branch, options_.key).record(repository_->resolve("HEAD"), write_snapshot(run));
  return true;
}

}  // namespace inferbudget
