#include "github/pull_request.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "history/store.hpp"
#include "report/report.hpp"

namespace inferbudget {
namespace {

std::string acceptance_of(const std::string& head) { return fmt::format("<!-- accepted {} -->\n", encode_key(head)); }

std::size_t number_of(const Value& pull) { return static_cast<std::size_t>(pull["number"].number().value_or(0)); }

/// A workflow's own token may not ask who it is.
std::string login_of(const Api& api) {
  const Api::Response user = api.send("GET", "/user");
  if (user.is_uncertain()) api.fail("asking who the token is", user);
  JsonParser parser;
  return user.ok() ? std::string(parser.parse(user.body, {"GitHub's answer", 1})["login"].text())
                   : "github-actions[bot]";
}

}  // namespace

PullRequest::PullRequest(const Api& api, std::size_t number, const std::string& key, std::string author)
    : api_(api),
      number_(number),
      marker_(fmt::format("<!-- inferbudget {} -->\n", encode_key(shorten(key, 200)))),
      author_(std::move(author)) {}

std::size_t PullRequest::of_workflow_run(const Api& api, const Event& event) {
  const std::string owner = event.head_repository.substr(0, event.head_repository.find('/'));
  std::size_t number = 0;
  api.get("pulls?state=open&per_page=100&head=" + Api::escape(owner + ":" + event.head_branch), [&](const Value& pull) {
    if (pull["head"]["sha"].text() == event.head && pull["head"]["repo"]["full_name"].text() == event.head_repository)
      number = number_of(pull);
  });
  return number;
}

std::size_t PullRequest::merged_as(const Api& api, const std::string& commit) {
  std::size_t number = 0;
  api.get(fmt::format("commits/{}/pulls", commit), [&](const Value& pull) {
    if (pull["merge_commit_sha"].text() == commit) number = number_of(pull);
  });
  return number;
}

PullRequest::State PullRequest::state() const {
  State found;
  api_.get(fmt::format("pulls/{}", number_), [&](const Value& pull) {
    found.head = pull["head"]["sha"].text();
    for (const Value& label : pull["labels"].elements()) found.labels.emplace_back(label["name"].text());
  });
  return found;
}

std::optional<PullRequest::Comment> PullRequest::own_comment() const {
  const std::string author = author_.empty() ? login_of(api_) : author_;
  std::optional<Comment> found;
  api_.get(fmt::format("issues/{}/comments?per_page=100", number_), [&](const Value& comment) {
    const std::string body = replace_all(comment["body"].text(), "\r\n", "\n");
    if (!found && body.starts_with(marker_) && equal_ignoring_case(comment["user"]["login"].text(), author)) {
      found = {comment["id"].label(), body};
    }
  });
  return found;
}

bool PullRequest::is_accepted(const std::string& label, const std::string& head) const {
  const State now = state();
  const auto comment = is_one_of(label, now.labels) ? own_comment() : std::nullopt;
  return comment && comment->body.starts_with(marker_ + acceptance_of(head.empty() ? now.head : head));
}

bool PullRequest::was_labelled_at(const std::string& label, const Event& event) const {
  // These times are GitHub's own, and sort as text.
  std::string labelled;
  api_.get(fmt::format("issues/{}/events?per_page=100", number_), [&](const Value& entry) {
    if (entry["event"].text() == "labeled" && entry["label"]["name"].text() == label)
      labelled = std::max(labelled, std::string(entry["created_at"].text()));
  });
  // Each push starts a run, so the last run before the label tells what the head was.
  std::pair<std::string, std::string> last;
  api_.get("actions/runs?event=pull_request&per_page=100&branch=" + Api::escape(event.head_branch),
           [&](const Value& page) {
             for (const Value& run : page["workflow_runs"].elements()) {
               if (run["head_repository"]["full_name"].text() == event.head_repository &&
                   run["created_at"].text() < labelled)
                 last = std::max(last, {std::string(run["created_at"].text()), std::string(run["head_sha"].text())});
             }
           });
  return last.second == event.head;
}

void PullRequest::remove_label(const std::string& label) const {
  static_cast<void>(api_.send("DELETE", fmt::format("issues/{}/labels/{}", number_, Api::escape(label))));
}

std::string PullRequest::publish(const Verdict& verdict, const std::string& head, bool accepted) const {
  // A POST that got no answer may have worked, so the comments are listed again before another.
  for (int attempt = 1;; ++attempt) {
    const auto existing = own_comment();
    if (!head.empty() && state().head != head) return "no comment, because the pull request has a newer head";
    const std::string accepting = marker_ + acceptance_of(head);
    const bool accepts = accepted || (existing && existing->body.starts_with(accepting));
    const std::string body =
        nlohmann::json{{"body", (accepts ? accepting : marker_) + markdown_report(verdict)}}.dump();
    const Api::Response response = existing ? api_.send("PATCH", "issues/comments/" + existing->id, body)
                                            : api_.send("POST", fmt::format("issues/{}/comments", number_), body);
    if (response.ok())
      return fmt::format("{} the comment on pull request {}", existing ? "updated" : "posted", number_);
    if (!response.is_uncertain() || attempt == 3) api_.fail("writing the comment", response);
  }
}

}  // namespace inferbudget
