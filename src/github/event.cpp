#include "github/event.hpp"

#include <re2/re2.h>

#include "base/error.hpp"
#include "io/decode.hpp"
#include "parse/json.hpp"

namespace inferbudget {

std::size_t queued_pull(const std::string& ref) {
  std::size_t number = 0;
  RE2::PartialMatch(ref, R"(/pr-(\d+)-[0-9a-f]+$)", &number);
  return number;
}

Event read_event(const Environment& environment) {
  Event event{variable(environment, "GITHUB_EVENT_NAME")};
  const std::string path = variable(environment, "GITHUB_EVENT_PATH");
  if (event.name.empty() || path.empty()) return {};
  JsonParser parser;
  const Value json = parser.parse(open_text(path).rest(), {path, 1});
  event.action = json["action"].text();
  if (event.is_pull_request()) {
    event.pull = static_cast<std::size_t>(json["pull_request"]["number"].number().value_or(0));
    event.head = json["pull_request"]["head"]["sha"].text();
    event.base = json["pull_request"]["base"]["sha"].text();
    event.label = json["label"]["name"].text();
    for (const Value& label : json["pull_request"]["labels"].elements())
      event.labels.emplace_back(label["name"].text());
  } else if (event.name == "merge_group") {
    event.base = json["merge_group"]["base_sha"].text();
    event.judged = json["merge_group"]["head_sha"].text();
    event.pull = queued_pull(std::string(json["merge_group"]["head_ref"].text()));
  } else if (event.name == "workflow_run") {
    event.head = json["workflow_run"]["head_sha"].text();
    event.head_repository = json["workflow_run"]["head_repository"]["full_name"].text();
    event.head_branch = json["workflow_run"]["head_branch"].text();
  }
  if (!event.head.empty()) event.judged = event.head;
  if (event.name == "push" && variable(environment, "GITHUB_REF").starts_with("refs/heads/"))
    event.judged = variable(environment, "GITHUB_SHA");
  if (event.name == "issue_comment" && json["issue"]["pull_request"].is_object())
    event.not_judged = variable(environment, "GITHUB_SHA");
  const bool ref_is_default =
      variable(environment, "GITHUB_REF") == "refs/heads/" + std::string(json["repository"]["default_branch"].text());
  event.is_on_default_branch =
      event.name == "schedule" ||
      (ref_is_default && is_one_of(event.name, {"push", "workflow_dispatch", "repository_dispatch"}));
  return event;
}

void require_measured_commit(const Event& event, const Repository& repository) {
  if (event.judged.empty() && event.not_judged.empty()) return;
  const std::string head = repository.resolve("HEAD");
  if (event.judged.empty() ? head != event.not_judged
                           : head == event.judged || is_one_of(event.judged, repository.parents(head)))
    return;
  throw Error("the checkout is {}, but this {} event is about {}, so the benchmark measured other code. {}",
              head.substr(0, 7), event.name, event.judged.empty() ? "a pull request" : event.judged.substr(0, 7),
              is_one_of(event.name, {"pull_request_target", "workflow_run", "issue_comment"})
                  ? "This event checks out the default branch; run the gate on pull_request"
                  : "Check out that commit");
}

std::optional<std::string> base_commit(const Event& event, const Repository& repository) {
  if (event.name == "merge_group") return repository.resolve(event.base);
  std::string head = repository.resolve("HEAD");
  const Strings parents = repository.parents(head);
  // The event's base can lag behind the branch; the merge commit's first parent is what was really merged into.
  if (event.is_pull_request() && parents.size() == 2 && parents[1] == event.head) return parents[0];
  if (event.is_pull_request()) return repository.merge_base(head, repository.resolve(event.base));
  if (!event.is_on_default_branch) return repository.merge_base(head, repository.default_branch_tip());
  // Running a push's job again must not hold the commit against itself.
  if (event.name != "push") return head;
  return parents.empty() ? std::nullopt : std::optional(parents[0]);
}

}  // namespace inferbudget
