#include "app/acceptance.hpp"
#include "app/commands.hpp"
#include "base/error.hpp"
#include "github/pull_request.hpp"
#include "io/decode.hpp"
#include "report/report.hpp"

namespace inferbudget {

int comment_command(const Options& options, Console& console) {
  Verdict verdict = parse_json_report(open_text(options.report).rest(), options.report);
  if (!options.key.empty()) verdict.key = options.key == "default" ? "" : options.key;
  const Api api(console.environment);
  const Event event = read_event(console.environment);
  const bool follows_a_run = options.pull == 0 && event.name == "workflow_run";
  const std::size_t number = options.pull > 0 ? options.pull
                             : follows_a_run  ? PullRequest::of_workflow_run(api, event)
                                              : event.pull;
  if (number == 0 && !follows_a_run) throw Error("this job is not for a pull request; name one with --pr");
  if (number == 0) {
    console.say("no comment, because no open pull request has this head");
    return 0;
  }
  // The report may come from a fork, so its word on acceptance counts for nothing.
  const PullRequest pull(api, number, verdict.key, options.author);
  const bool is_labelled = follows_a_run && pull.has_label(options.accept_label);
  const bool accepted = follows_a_run          ? is_labelled && (pull.is_accepted(options.accept_label, event.head) ||
                                                                 pull.was_labelled_at(options.accept_label, event))
                        : event.pull == number ? label_holds(api, event, options, console.environment)
                                               : pull.is_accepted(options.accept_label);
  if (!accepted) withdraw_acceptance(verdict, options.accept_label);
  console.say(pull.publish(verdict, event.head, accepted && !event.head.empty()));
  // A fork's own run may not remove a label that was given to an earlier head.
  if (!accepted && is_labelled && pull.has_head(event.head)) pull.remove_label(options.accept_label);
  return 0;
}

}  // namespace inferbudget
