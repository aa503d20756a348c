#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/commands.hpp"
#include "gate/gate.hpp"
#include "github/event.hpp"
#include "history/store.hpp"

namespace inferbudget {

/// One use of the gate: gathers the evidence that the options ask for, and judges it.
class Session {
 public:
  Session(const Options& options, Console& console) : options_(options), console_(console) {}

  /// Whatever goes wrong becomes the verdict's error, so that there is always a report.
  Verdict verdict(bool accepts_regressions = false);
  /// Judges the same evidence again, after `verdict`.
  [[nodiscard]] Verdict with_regressions_accepted();
  /// Adds the first of the candidate's runs to the history, unless it could not be read. Says whether it did.
  bool record();
  /// The base commit and its ancestors that are newer than every baseline run, after `verdict`.
  [[nodiscard]] Strings unrecorded_commits() const;
  [[nodiscard]] const Repository* repository() const { return repository_ ? &*repository_ : nullptr; }
  /// Verdicts point into it.
  Evidence take_evidence() { return std::move(evidence_); }

  /// Read all that a snapshot keeps, which `record` needs.
  bool reads_everything = false;

 private:
  void gather_baselines(const Reading& reading);
  void compare_budgets(const Repository& repository);
  [[nodiscard]] Verdict finished(Verdict verdict) const;

  const Options& options_;
  Console& console_;
  BudgetFile budgets_;
  Evidence evidence_;
  Policy policy_;
  std::optional<Repository> repository_;
  std::string base_;
  std::string baseline_;
  Strings loosened_;
  Strings baseline_notes_;
};

}  // namespace inferbudget
