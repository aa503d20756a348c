#include "explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "explain/samples.hpp"
#include "explain/traces.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostCauses = 3;

double loss_of(const Check& check) { return check.change.value_or(0) * (check.better == Better::higher ? -1 : 1); }

/// Whether it got worse by more than its noise; or, where that is not known, by more than runs commonly differ.
bool stands_out(const Check& check) {
  constexpr double kCommonNoise = 0.05;
  if (!check.change) return check.baseline && check.value != check.baseline;
  if (!check.change_low || !check.change_high)
    return loss_of(check) > std::min(kCommonNoise, std::abs(check.detectable.value_or(1)));
  return check.better == Better::higher ? *check.change_high < 0 : *check.change_low > 0;
}

/// What a budget's series did.
struct Siblings {
  /// Sorted.
  std::vector<double> losses;
  std::size_t standing_out = 0;
  std::size_t not_passing = 0;
};

/// Whether one of a budget's series moved, or all of them.
std::string spread_over_labels(const Check& check, const Siblings& siblings) {
  const std::vector<double>& losses = siblings.losses;
  if (losses.size() < 2 || loss_of(check) <= 0) return "";
  const double sign = check.better == Better::higher ? -1 : 1;
  if (siblings.standing_out == losses.size() && losses.front() >= losses.back() / 3) {
    return fmt::format("all {} series moved, by {} to {}", losses.size(), format_change(sign * losses.front()),
                       format_change(sign * losses.back()));
  }
  const double next = losses[losses.size() - 2];
  if (siblings.not_passing > 1 || next > loss_of(check) / 3) return "";
  return fmt::format("only {} moved; the next worst is at {}", check.subject.empty() ? "this series" : check.subject,
                     format_change(sign * next));
}

}  // namespace

void explain(Verdict& verdict, const std::vector<Run>& runs) {
  std::map<std::pair<std::size_t, std::string>, Siblings> budgets;
  for (const Check& check : verdict.checks) {
    if (!check.change) continue;
    Siblings& siblings = budgets[{check.line, check.name}];
    siblings.losses.push_back(loss_of(check));
    siblings.standing_out += stands_out(check) ? 1 : 0;
    siblings.not_passing += check.outcome != Outcome::pass ? 1 : 0;
  }
  for (auto& budget : budgets) std::ranges::sort(budget.second.losses);
  Stragglers stragglers(runs);

  for (Check& check : verdict.checks) {
    if (!check.series) continue;
    const bool is_timed_trace = check.series->source->profile && check.kind != Kind::memory;
    check.breakdowns = is_timed_trace ? trace_breakdowns(check) : stage_breakdowns(check);
    if (check.outcome == Outcome::pass || check.outcome == Outcome::skipped) continue;
    Strings causes;
    if (!check.series->findings.empty()) {
      causes = check.series->findings;
      causes[0] = check.series->source->path + ": " + causes[0];
    } else if (check.kind == Kind::memory) {
      causes = {memory_course(check)};
    } else if (check.baseline && !stands_out(check)) {
      causes = {};  // Any part of a change that is noise is noise too.
    } else if (is_timed_trace) {
      causes = trace_causes(check, stragglers);
    } else {
      causes = {moved_stage(check), moved_quantiles(check)};
    }
    if (stands_out(check)) causes.push_back(spread_over_labels(check, budgets[{check.line, check.name}]));
    causes.insert(causes.begin(), join(check.changed_settings, "; "));
    std::erase(causes, "");
    causes.resize(std::min(causes.size(), kMostCauses));
    check.causes = std::move(causes);
  }
}

}  // namespace inferbudget
