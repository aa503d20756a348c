#include "app/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace inferbudget {

bool label_holds(const Api& api, const Event& event, const Options& options, const Environment& environment) {
  const std::size_t number =
      event.pull > 0 ? event.pull : PullRequest::merged_as(api, variable(environment, "GITHUB_SHA"));
  if (number == 0) return false;
  const PullRequest pull(api, number, options.key, options.author);
  // A job that is run again gets its old event, whose label may be gone.
  if (event.action == "labeled" && event.label == options.accept_label) return pull.has_label(options.accept_label);
  return pull.is_accepted(options.accept_label, event.head);
}

std::size_t accepted_ahead(const Api& api, const Session& session, const Options& options) {
  const Strings commits = session.unrecorded_commits();
  std::map<std::string, std::size_t> queued;
  if (!commits.empty()) {
    for (const auto& [ref, commit] : session.repository()->remote_refs("refs/heads/gh-readonly-queue/*"))
      queued[commit] = queued_pull(ref);
  }
  for (const std::string& commit : commits) {
    const std::size_t number = queued.contains(commit) ? queued[commit] : PullRequest::merged_as(api, commit);
    if (number > 0 && PullRequest(api, number, options.key, options.author).is_accepted(options.accept_label))
      return number;
  }
  return 0;
}

void withdraw_acceptance(Verdict& verdict, const std::string& label) {
  if (verdict.count(Outcome::accepted) == 0) return;
  for (Check& check : verdict.checks) {
    if (check.outcome == Outcome::accepted) check.outcome = Outcome::fail;
  }
  verdict.outcome = std::min(verdict.outcome, Outcome::fail);
  verdict.notes = {
      fmt::format("the report calls regressions accepted, but this head was not given the label {}", label)};
}

}  // namespace inferbudget
