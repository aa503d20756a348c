#include "github/event.hpp"

#include <re2/re2.h>

#include "formats/value.hpp"
#include "input/json_pointer.hpp"
#include "input/stream.hpp"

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
  const Json json = parser.parse(Stream::open(path).rest(), path, 1);
  const auto text = [&](std::string_view pointer) { return std::string(text_at(json, pointer)); };
  event.action = text("/action");
  if (event.is_pull_request()) {
    event.pull = static_cast<std::size_t>(number_in(value_at(json, "/pull_request/number")).value_or(0));
    event.head = text("/pull_request/head/sha");
    event.base = text("/pull_request/base/sha");
    event.label = text("/label/name");
    for (const Json label : elements_at(json, "/pull_request/labels"))
      event.labels.emplace_back(text_at(label, "/name"));
  } else if (event.name == "merge_group") {
    event.base = text("/merge_group/base_sha");
    RE2::PartialMatch(text("/merge_group/head_ref"), R"(/pr-(\d+)-[0-9a-f]+$)", &event.pull);
  } else if (event.name == "workflow_run") {
    event.head = text("/workflow_run/head_sha");
    event.head_repository = text("/workflow_run/head_repository/full_name");
    event.head_branch = text("/workflow_run/head_branch");
  }
  const bool ref_is_default = variable(environment, "GITHUB_REF") == "refs/heads/" + text("/repository/default_branch");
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
