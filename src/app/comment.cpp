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
  const bool accepted = verdict.count(Outcome::accepted) > 0;
  console.say(number == 0
                  ? "no comment, because no open pull request has this head"
                  : PullRequest(api, number, verdict.key, options.author).publish(verdict, event.head, accepted));
  return 0;
}

}  // namespace inferbudget
