#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "history/repository.hpp"

namespace inferbudget {

/// What started the workflow, from the runner's variables and its event file. Outside GitHub Actions it is empty.
struct Event {
  std::string name;
  std::string action;
  /// The pull request, also in a merge queue; or 0.
  std::size_t pull = 0;
  /// The pull request's head when the event was sent.
  std::string head;
  std::string base;
  /// The commit that the verdict will be taken to be about; or, where that is not known, one that it cannot be.
  std::string judged;
  std::string not_judged;
  /// For `labeled`: the label that was added.
  std::string label;
  Strings labels;
  /// For `workflow_run`: where the run's commit came from.
  std::string head_repository;
  std::string head_branch;
  /// A push, a schedule or a manual run on the default branch.
  bool is_on_default_branch = false;

  [[nodiscard]] bool is_pull_request() const { return name == "pull_request" || name == "pull_request_target"; }
};

Event read_event(const Environment& environment);

/// The pull request that a merge queue's ref is for, or 0.
std::size_t queued_pull(const std::string& ref);

/// The commit whose history the checkout is held against; none for a repository's first commit.
std::optional<std::string> base_commit(const Event& event, const Repository& repository);

/// Fails unless the checkout is the commit that the event is about, or a merge of it.
void require_measured_commit(const Event& event, const Repository& repository);

}  // namespace inferbudget
