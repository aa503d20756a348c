#include "explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "explain/samples.hpp"
#include "explain/traces.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostCauses = 3;

double loss_of(const Check& check) { return check.change.value_or(0) * (check.better == Better::higher ? -1 : 1); }

/// Whether one of a budget's series moved, or all of them. `losses` are theirs, sorted.
std::string spread_over_labels(const Check& check, const std::vector<double>& losses) {
  const double loss = loss_of(check);
  if (losses.size() < 2 || loss <= 0) return "";
  const double sign = check.better == Better::higher ? -1 : 1;
  if (losses.front() >= loss / 3) {
    return fmt::format("all {} series moved, by {} to {}", losses.size(), format_change(sign * losses.front()),
                       format_change(sign * losses.back()));
  }
  const double next = losses[losses.size() - 2];
  if (next > loss / 3) return "";
  return fmt::format("only {} moved; the next worst is at {}", check.subject, format_change(sign * next));
}

}  // namespace

void explain(Verdict& verdict, const std::vector<Run>& runs) {
  std::map<std::pair<std::size_t, std::string>, std::vector<double>> losses;
  for (const Check& check : verdict.checks) {
    if (check.change) losses[{check.line, check.name}].push_back(loss_of(check));
  }
  for (auto& budget : losses) std::ranges::sort(budget.second);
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
    } else if (is_timed_trace) {
      causes = trace_causes(check, stragglers);
    } else {
      causes = {moved_stage(check), moved_quantiles(check)};
    }
    causes.push_back(spread_over_labels(check, losses[{check.line, check.name}]));
    std::erase(causes, "");
    causes.resize(std::min(causes.size(), kMostCauses));
    check.causes = std::move(causes);
  }
}

}  // namespace inferbudget
