#include <algorithm>

#include "app/acceptance.hpp"
#include "app/output.hpp"
#include "app/session.hpp"
#include "base/error.hpp"
#include "github/pull_request.hpp"
#include "github/step.hpp"

namespace inferbudget {
namespace {

namespace fs = std::filesystem;

/// False, after a warning, if the API failed.
bool using_api(Console& console, std::string_view loss, const std::function<void(const Api&)>& use) {
  try {
    use(Api(console.environment));
    return true;
  } catch (const Error& error) {
    console.out << workflow_command("warning", fmt::format("{}: {}", loss, error.what()));
    return false;
  }
}

bool label_would_help(const Verdict& verdict) {
  return std::ranges::any_of(verdict.checks, [](const Check& check) {
    return check.has_metric() && check.outcome != Outcome::warn && check.outcome <= Outcome::inconclusive;
  });
}

/// Judges, with regressions accepted where a label says so. Says whether the label is this commit's own.
bool judge_with_labels(Session& session, const Event& event, const Options& options, Console& console,
                       Verdict& verdict) {
  const std::string& label = options.accept_label;
  const bool had_label = is_one_of(label, event.labels);
  const bool lands = event.name == "merge_group" || (event.name == "push" && event.is_on_default_branch);
  bool is_own = false;
  if (had_label || event.label == label) {
    using_api(console, "the label could not be read", [&](const Api& api) {
      is_own = label_holds(api, event, options, console.environment);
      // It was there before this push, so a reviewer has to add it again.
      const PullRequest pull(api, event.pull, options.key, options.author);
      if (!is_own && event.action == "synchronize" && pull.has_head(event.head)) pull.remove_label(label);
    });
  }
  verdict = session.verdict(is_own);
  std::size_t ahead = 0;
  // The label may have come while the benchmark ran.
  if (!is_own && (lands || event.is_pull_request()) && label_would_help(verdict)) {
    const bool was_read = using_api(console, "the label could not be read", [&](const Api& api) {
      is_own = label_holds(api, event, options, console.environment);
      if (!is_own && lands) ahead = accepted_ahead(api, session, options);
    });
    if (is_own || ahead > 0) verdict = session.with_regressions_accepted();
    if (!was_read && verdict.outcome != Outcome::pass && (had_label || lands))
      verdict.add_problem("label",
                          fmt::format("the label {} could not be read, and may accept this; run the job again", label));
  }
  if (is_own) verdict.notes.push_back(fmt::format("the label {} accepts regressions at this head", label));
  if (ahead > 0)
    verdict.notes.push_back(
        fmt::format("pull request {}, which was accepted, is in this commit and not yet in the history", ahead));
  return is_own;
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
  Verdict verdict;
  const bool accepted = judge_with_labels(session, event, options, console, verdict);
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
