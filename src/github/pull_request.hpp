#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "gate/verdict.hpp"
#include "github/api.hpp"
#include "github/event.hpp"

namespace inferbudget {

/// One gate's dealings with one pull request.
class PullRequest {
 public:
  /// `author` is the login that the token writes as; if empty, it is asked for.
  PullRequest(const Api& api, std::size_t number, const std::string& key, std::string author);

  /// The open pull request whose head a `workflow_run` event names, or 0. Nothing that the run uploaded is believed.
  static std::size_t of_workflow_run(const Api& api, const Event& event);
  /// The pull request that a commit on the default branch came from, or 0.
  static std::size_t merged_as(const Api& api, const std::string& commit);

  [[nodiscard]] bool has_head(const std::string& head) const { return state().head == head; }
  [[nodiscard]] bool has_label(const std::string& label) const { return is_one_of(label, state().labels); }
  /// Whether it has the label, and the comment shows that the label was given to `head`, or else to its present head.
  [[nodiscard]] bool is_accepted(const std::string& label, const std::string& head = "") const;
  /// For `workflow_run`: whether it last got the label while the event's commit was its head.
  [[nodiscard]] bool was_labelled_at(const std::string& label, const Event& event) const;
  /// So that a reviewer can add it again. A token that may not is no error.
  void remove_label(const std::string& label) const;

  /// Posts or updates the gate's one comment, unless `head` is no longer the head. An acceptance of that head stays.
  /// Says what it did.
  [[nodiscard]] std::string publish(const Verdict& verdict, const std::string& head, bool accepted) const;

 private:
  struct State {
    std::string head;
    Strings labels;
  };
  struct Comment {
    std::string id;
    std::string body;
  };

  [[nodiscard]] State state() const;
  [[nodiscard]] std::optional<Comment> own_comment() const;

  const Api& api_;
  std::size_t number_;
  std::string marker_;
  std::string author_;
};

}  // namespace inferbudget
