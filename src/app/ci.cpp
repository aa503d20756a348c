#include <algorithm>

#include "app/output.hpp"
#include "app/session.hpp"
#include "base/error.hpp"
#include "github/pull_request.hpp"
#include "github/step.hpp"

namespace inferbudget {
namespace {

namespace fs = std::filesystem;

/// The verdict never depends on the API being there: what fails here costs a warning.
void using_api(Console& console, std::string_view loss, const std::function<void(const Api&)>& use) {
  try {
    use(Api(console.environment));
  } catch (const Error& error) {
    console.out << workflow_command("warning", fmt::format("{}: {}", loss, error.what()));
  }
}

/// A label holds for the head that it was given to: in the run that it starts, and later as the comment attests.
bool label_holds(const Event& event, const Options& options, Console& console) {
  if (event.action == "labeled" && event.label == options.accept_label) return true;
  if (event.is_pull_request() && !is_one_of(options.accept_label, event.labels)) return false;
  bool holds = false;
  using_api(console, "the label could not be checked", [&](const Api& api) {
    const std::size_t number =
        event.pull > 0 ? event.pull : PullRequest::merged_as(api, variable(console.environment, "GITHUB_SHA"));
    const PullRequest pull(api, number, options.key, options.author);
    holds = number > 0 && pull.is_accepted(options.accept_label);
    if (!holds && event.action == "synchronize") pull.remove_label(options.accept_label);
  });
  return holds;
}

bool label_would_help(const Verdict& verdict) {
  return std::ranges::any_of(verdict.checks, [](const Check& check) {
    return check.has_metric() && check.outcome != Outcome::warn && check.outcome <= Outcome::inconclusive;
  });
}

}  // namespace

int ci_command(const Options& options, Console& console) {
  const Event event = read_event(console.environment);
  if (event.name.empty()) throw Error("ci runs in GitHub Actions; elsewhere, use check --history and record");
  Options gate = options;
  gate.history = true;
  const fs::path folder = !options.output.empty() ? fs::path(options.output)
                                                  : fs::path(variable(console.environment, "RUNNER_TEMP")) /
                                                        "inferbudget-reports" / encode_key(options.key);
  gate.json = folder / "report.json";
  gate.junit = folder / "junit.xml";
  gate.markdown = folder / "report.md";
  gate.html = folder / "report.html";

  Session session(gate, console);
  session.reads_everything = event.is_on_default_branch;
  bool accepted = event.pull > 0 && label_holds(event, options, console);
  Verdict verdict = session.verdict(accepted);
  // A regression that was accepted in its pull request does not turn the default branch red.
  if (event.name == "push" && event.is_on_default_branch && verdict.outcome != Outcome::pass &&
      label_would_help(verdict)) {
    accepted = label_holds(event, options, console);
    if (accepted) verdict = session.with_regressions_accepted();
  }
  if (accepted)
    verdict.notes.push_back(fmt::format("the label {} accepts regressions at this head", options.accept_label));
  try {
    if (event.is_on_default_branch)
      verdict.notes.emplace_back(session.record() ? "recorded on " + options.branch
                                                  : "not recorded, because of the errors");
  } catch (const Error& error) {
    verdict.add_problem("history", error.what());
  }

  const int status = deliver(verdict, gate, console);
  console.out << annotations(verdict, console.environment);
  append_summary(verdict, console.environment);
  set_outputs({{"verdict", std::string(name_of(status == 2 ? Outcome::error : verdict.outcome))},
               {"complete", status != 2 && verdict.is_complete() ? "true" : "false"},
               {"json", gate.json},
               {"junit", gate.junit},
               {"markdown", gate.markdown},
               {"html", gate.html},
               {"reports", folder}},
              console.environment);
  if (event.is_pull_request() && options.comments) {
    using_api(
        console, "no comment (a fork's token cannot write one; otherwise the job needs pull-requests: write)",
        [&](const Api& api) {
          console.say(PullRequest(api, event.pull, options.key, options.author).publish(verdict, event.head, accepted));
        });
  }
  return status;
}

}  // namespace inferbudget
