#include "github/event.hpp"

#include <re2/re2.h>

#include "io/decode.hpp"
#include "parse/json.hpp"

namespace inferbudget {

std::string variable(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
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
    RE2::PartialMatch(std::string(json["merge_group"]["head_ref"].text()), R"(/pr-(\d+)-[0-9a-f]+$)", &event.pull);
  } else if (event.name == "workflow_run") {
    event.head = json["workflow_run"]["head_sha"].text();
    event.head_repository = json["workflow_run"]["head_repository"]["full_name"].text();
    event.head_branch = json["workflow_run"]["head_branch"].text();
  }
  const bool ref_is_default =
      variable(environment, "GITHUB_REF") == "refs/heads/" + std::string(json["repository"]["default_branch"].text());
  event.is_on_default_branch =
      event.name == "schedule" ||
      (ref_is_default && is_one_of(event.name, {"push", "workflow_dispatch", "repository_dispatch"}));
  return event;
}

std::optional<std::string> base_commit(const Event& event, const Repository& repository) {
  if (event.name == "merge_group") return repository.resolve(event.base);
  const std::string head = repository.resolve("HEAD");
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
