#pragma once

// Whether a reviewer's label accepts the regressions of the commit that is judged. Each of these reads the labels from
// the API, and fails if it cannot: a label that is unreadable is not absent.

#include "app/commands.hpp"
#include "app/session.hpp"
#include "github/pull_request.hpp"

namespace inferbudget {

/// For a pull request, a merge queue entry or a push: the label was given to the very head that it holds.
bool label_holds(const Api& api, const Event& event, const Options& options, const Environment& environment);

/// An accepted pull request among the commits that lie before this one and that the history lacks, or 0. Its
/// regression is in this run and not yet in the baseline.
std::size_t accepted_ahead(const Api& api, const Session& session, const Options& options);

/// Makes failures of the accepted checks in a report that no label backs.
void withdraw_acceptance(Verdict& verdict, const std::string& label);

}  // namespace inferbudget
