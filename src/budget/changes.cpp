#include "budget/changes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace inferbudget {
namespace {

using Subject = std::tuple<Selection, Strings, Stat>;
Subject subject_of(const Budget& budget) {
  return {budget.query.selection(), budget.query.scope.from, budget.stat_or_default()};
}

std::map<Subject, std::vector<const Budget*>> written_by_subject(const BudgetFile& file) {
  std::map<Subject, std::vector<const Budget*>> budgets;
  for (const Budget& budget : file.budgets) {
    if (budget.implied_because.empty()) budgets[subject_of(budget)].push_back(&budget);
  }
  return budgets;
}

std::string text_of(const std::optional<Quantity>& limit) {
  return limit ? format_quantity(limit->value, limit->kind, 6) : "none";
}

std::string limits_of(const Budget& budget) {
  Strings limits;
  if (budget.max) limits.push_back("max " + text_of(budget.max));
  if (budget.min) limits.push_back("min " + text_of(budget.min));
  if (budget.max_regression) limits.push_back("max_regression " + budget.max_regression->describe());
  return join(limits);
}

bool allows_more(const Tolerance& before, const Tolerance& after) {
  return after.share.value_or(0) > before.share.value_or(0) ||
         after.amount.value_or(Quantity{}).value > before.amount.value_or(Quantity{}).value;
}

/// What `before` demanded and `after` does not, by key.
std::map<std::string, std::string> lost(const Budget& before, const Budget& after) {
  std::map<std::string, std::string> losses;
  const auto lose = [&](const char* key, const auto& was, const auto& is) {
    losses[key] = fmt::format("{} {} → {}", key, was, is);
  };
  if (before.max && (!after.max || after.max->value > before.max->value))
    lose("max", text_of(before.max), text_of(after.max));
  if (before.min && (!after.min || after.min->value < before.min->value))
    lose("min", text_of(before.min), text_of(after.min));
  if (before.max_regression && (!after.max_regression || allows_more(*before.max_regression, *after.max_regression))) {
    lose("max_regression", before.max_regression->describe(),
         after.max_regression ? after.max_regression->describe() : "none");
  }
  if (after.min_samples < before.min_samples) lose("min_samples", before.min_samples, after.min_samples);
  if (after.series < before.series) lose("series", before.series, after.series);
  if (after.warns_only && !before.warns_only) lose("severity", "fail", "warn");
  const auto direction = [](const Budget& budget) {
    const auto better =
        budget.better ? budget.better : budget.query.metric.better(budget.query.metric.kind().value_or(Kind::number));
    return !better ? "unset" : better == Better::lower ? "lower" : "higher";
  };
  if (before.max_regression && std::string_view(direction(before)) != direction(after))
    lose("better", direction(before), direction(after));
  return losses;
}

}  // namespace

Strings loosened_budgets(const BudgetFile& before, const BudgetFile& after) {
  Strings changes;
  const auto earlier = written_by_subject(before);
  auto later = written_by_subject(after);
  for (const Budget& old : before.budgets) {
    if (!old.implied_because.empty()) continue;
    std::optional<std::map<std::string, std::string>> closest;
    for (const Budget* now : later[subject_of(old)]) {
      if (closest && closest->empty()) break;
      if (auto losses = lost(old, *now); !closest || losses.size() < closest->size()) closest = std::move(losses);
    }
    const std::string title = old.title(old.stat_or_default());
    Strings losses;
    for (const auto& loss : closest.value_or(std::map<std::string, std::string>())) losses.push_back(loss.second);
    if (!closest) changes.push_back(fmt::format("{}: {} → removed, or now about other samples", title, limits_of(old)));
    if (!losses.empty()) changes.push_back(fmt::format("{}: {}", title, join(losses)));
  }
  for (const Budget& now : after.budgets) {
    const bool is_new = !earlier.contains(subject_of(now));
    const bool allows_failures = !now.max || now.max->value > 0 || now.warns_only;
    if (is_new && now.implied_because.empty() && now.query.metric.counts_failures() && allows_failures) {
      changes.push_back(fmt::format("{}: no failure allowed → {}", now.title(now.stat_or_default()), limits_of(now)));
    }
  }
  if (before.definitions != after.definitions)
    changes.emplace_back("formats or trace changed, which changes what the budgets measure");
  return changes;
}

}  // namespace inferbudget
