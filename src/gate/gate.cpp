#include "gate/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "gate/doubts.hpp"
#include "gate/measure.hpp"
#include "gate/outputs.hpp"
#include "gate/work.hpp"

namespace inferbudget {
namespace {

using Basis = Comparison::Basis;

/// Two quantities with enough digits to differ.
std::pair<std::string, std::string> told_apart(double a, double b, Kind kind) {
  int digits = 4;
  while (digits < 12 && format_quantity(a, kind, digits) == format_quantity(b, kind, digits)) ++digits;
  return {format_quantity(a, kind, digits), format_quantity(b, kind, digits)};
}

std::string describe_broken_limit(const Check& check, double value, double limit) {
  const auto [shown, bound] = told_apart(value, limit, check.kind);
  return fmt::format("{} is {} the limit of {}{}", shown, value > limit ? "over" : "under", bound,
                     check.limit_broken_by(check.baseline) ? ", which the baseline breaks too" : "");
}

void warn_of_statistic(const Budget& budget, Check& check) {
  const auto percent = check.stat.percent();
  if (!percent || !check.series || check.stat == Stat::median) return;
  const double tail = std::min(*percent, 100 - *percent) / 100;
  const auto needed = tail > 0 ? static_cast<std::size_t>(std::ceil(5 / tail - 1e-6)) : 0;
  if (check.series->count > 0 && check.series->count < needed) {
    check.warnings.push_back(fmt::format("{} of {} is unsteady; it needs {}", check.stat.name(),
                                         counted(check.series->count, "sample"), needed));
  }
  const bool is_lower = check.better == Better::lower;
  const bool guards_good_side = is_lower ? budget.min.has_value() : budget.max.has_value();
  if (check.better && is_lower == (*percent < 50) && !guards_good_side) {
    check.warnings.push_back(fmt::format("{} is the good side of {}; {} watches the bad one", check.stat.name(),
                                         check.metric.name(), Stat::at(100 - *percent).name()));
  }
}

/// Fills in what the noise allows one to say, and returns how the check fares against its tolerance.
Outcome judge_change(const Tolerance& tolerance, const Comparison& comparison, const Standard& standard, Check& check) {
  const Better better = check.better.value_or(Better::lower);
  const double baseline = comparison.baseline;
  const double margin = comparison.margin(standard);
  const auto value_at = [&](double distance) {
    return comparison.scale.value(comparison.scale.cost(baseline) + distance);
  };
  if (baseline != 0) {
    const double noise = value_at(margin) - baseline;
    check.detectable =
        std::copysign(std::max(std::abs(noise), tolerance.around(baseline)), comparison.scale.sign) / baseline;
    if (comparison.basis != Basis::nothing || comparison.sampling_error > 0) {
      const auto [low, high] = std::minmax({value_at(comparison.distance - margin) / baseline - 1,
                                            value_at(comparison.distance + margin) / baseline - 1});
      std::tie(check.change_low, check.change_high) = std::tie(low, high);
    }
  }
  if (comparison.basis == Basis::drift) {
    check.warnings.emplace_back("one run a side is weak evidence: the noise is guessed from the drift inside the runs");
  }
  check.is_complete = !is_blind(comparison, margin);
  if (!check.is_complete) check.warnings.emplace_back("the noise is so large that it could hide a doubling");
  const bool is_over = exceeds(tolerance, better, check.value.value_or(0), baseline);
  const bool awaits_pairs = comparison.is_paired && check.runs == 1 && standard.most_runs > 1;
  if (is_over && comparison.distance > margin && comparison.is_confirmed(standard) && !awaits_pairs) {
    if (check.runs < 3 && !comparison.spikes.empty() && comparison.distance <= comparison.spikes[0])
      check.warnings.emplace_back("this series has had lone spikes as large; inferbudget run would settle it");
    return Outcome::fail;
  }
  check.is_settled = !comparison.is_open() && !awaits_pairs;
  if (!is_over) return Outcome::pass;
  check.runs_needed = std::max(comparison.runs_to_decide(standard.false_alarms), check.runs + 1);
  return Outcome::inconclusive;
}

std::string describe_change(const Check& check, const Tolerance& tolerance, Outcome outcome) {
  const auto [value, baseline] = told_apart(check.value.value_or(0), check.baseline.value_or(0), check.kind);
  std::string text = fmt::format("{} → {} is worse by more than {}", baseline, value, tolerance.describe());
  if (outcome != Outcome::inconclusive) return text;
  if (check.metric.role() == Role::accuracy && check.samples > 0 && check.detectable) {
    return fmt::format("{}, but within the sampling error; {} could show a drop of {}", text,
                       counted(check.samples / check.runs, "question"),
                       format_difference(-*check.detectable * check.baseline.value_or(0), check.kind).substr(1));
  }
  return fmt::format("{}, but within the noise; about {} runs a side would decide it", text, check.runs_needed);
}

void apply_limits(Measured& measured, const Policy& policy, const Standard& standard) {
  const Budget& budget = *measured.budget;
  Check& check = measured.check;
  if (budget.max) check.max = budget.max->value;
  if (budget.min) check.min = budget.min->value;
  if (budget.max_regression)
    check.max_regression = (check.better == Better::higher ? "-" : "+") + budget.max_regression->describe();
  if (measured.is_dropped && policy.accepts_regressions) check.outcome = Outcome::accepted;
  if (check.outcome != Outcome::pass || !check.value) return;
  warn_of_statistic(budget, check);

  Strings reasons;
  if (const auto limit = check.limit_broken_by(check.value)) {
    reasons.push_back(describe_broken_limit(check, *check.value, *limit));
    check.outcome = Outcome::fail;
    judge_determinism(check, reasons);
    // Outputs that differ from the baseline's are a change like any other. A reference is an absolute limit.
    if (policy.accepts_regressions && check.series->is_comparison() && budget.query.pairing.reference.empty())
      check.outcome = Outcome::accepted;
  }
  if (budget.max_regression && measured.comparison) {
    Outcome change = judge_change(*budget.max_regression, *measured.comparison, standard, check);
    if (change != Outcome::pass) reasons.push_back(describe_change(check, *budget.max_regression, change));
    if (change != Outcome::pass && policy.accepts_regressions) change = Outcome::accepted;
    if (change == Outcome::pass) {
      const Strings doubts = doubts_about(measured);
      reasons.append_range(doubts);
      if (!doubts.empty()) change = Outcome::warn;
    }
    check.outcome = std::min(check.outcome, change);
  } else if (budget.max_regression && !budget.max && !budget.min) {
    reasons.push_back(measured.no_baseline);
    check.outcome = Outcome::skipped;
  } else if (budget.max_regression) {
    check.warnings.push_back("max_regression was not judged: " + measured.no_baseline);
    check.is_complete = false;
  }
  judge_work(measured, policy, reasons);
  if (!budget.implied_because.empty()) reasons.push_back(budget.implied_because);
  if (check.outcome == Outcome::fail) check.is_settled = true;
  if (check.outcome == Outcome::fail && budget.warns_only) check.outcome = Outcome::warn;
  check.reason = join(reasons, "; ");
}

/// One line for each thing left out, however many files share it.
Strings notes_on(const std::vector<Run>& runs) {
  std::map<std::string, Strings> files_by_note;
  for (const Run& run : runs) {
    for (const auto& source : run.sources) {
      if (!source->notes.empty()) files_by_note["left out " + join(source->notes, "; ")].push_back(source->path);
    }
    for (const std::string& path : run.passed_over) files_by_note["passed over, as not data"].push_back(path);
  }
  Strings notes;
  for (auto& [note, files] : files_by_note) {
    const std::size_t more = files.size() - std::min<std::size_t>(files.size(), 5);
    files.resize(files.size() - more);
    notes.push_back(fmt::format("{}{}: {}", join(files), more > 0 ? fmt::format(" and {} more", more) : "", note));
  }
  return notes;
}

void report_broken(const Evidence& evidence, Verdict& verdict) {
  for (const Run& run : evidence.candidates) {
    for (const std::string& problem : run.problems) verdict.add_problem("artifact", problem);
  }
  for (const Run& run : evidence.baselines) {
    for (const std::string& problem : run.problems) verdict.add_problem("baseline", problem);
    if (run.problems.empty() && run.sources.empty())
      verdict.add_problem("baseline", run.name + ": none of its files is an artifact");
  }
}

}  // namespace

bool keeps_error_budget(const BudgetFile& budgets, const Run& run) {
  const Catalogue catalogue(run);
  return std::ranges::none_of(budgets.budgets, [&](const Budget& budget) {
    if (!budget.query.metric.counts_failures() || !budget.max || budget.warns_only) return false;
    const Check limit{.max = budget.max->value};
    return std::ranges::any_of(catalogue.select(budget), [&](const Series* series) {
      return limit.limit_broken_by(series->value(budget.stat_or_default())).has_value();
    });
  });
}

Verdict judge(const BudgetFile& budgets, const Evidence& evidence, const Policy& policy) {
  Verdict verdict{.budget_path = budgets.path, .notes = notes_on(evidence.candidates)};
  report_broken(evidence, verdict);
  std::vector<std::vector<Measured>> by_budget;
  const Catalogues catalogues(evidence);
  for (const Budget& budget : budgets.budgets) by_budget.push_back(measure(budget, catalogues));
  std::vector<std::reference_wrapper<Measured>> all;
  for (std::vector<Measured>& measured : by_budget) all.insert(all.end(), measured.begin(), measured.end());
  verdict.checks.reserve(verdict.checks.size() + all.size());

  std::vector<const Comparison*> tests;
  bool needs_baseline = false;
  for (const Measured& measured : all) {
    if (!measured.budget->max_regression || !measured.budget->implied_because.empty()) continue;
    needs_baseline = needs_baseline || measured.check.outcome == Outcome::pass;
    if (measured.comparison) tests.push_back(&*measured.comparison);
  }
  const bool baseline_is_useless = evidence.baselines_are_named && needs_baseline && tests.empty();
  const Standard standard{kFalseAlarms / effective_tests(tests),
                          std::max(policy.most_runs, evidence.candidates.size())};

  bool fails = false;
  std::size_t uncompared = 0;
  for (Measured& measured : all) {
    apply_limits(measured, policy, standard);

    Check& check = measured.check;
    const bool is_implied = !measured.budget->implied_because.empty();
    if (is_implied && check.outcome != Outcome::fail && check.outcome != Outcome::warn) continue;
    if (baseline_is_useless && check.outcome == Outcome::skipped) check.outcome = Outcome::error;
    const bool lacks_baseline =
        check.outcome == Outcome::skipped || (!is_implied && measured.budget->max_regression && !measured.comparison);
    uncompared += lacks_baseline && check.outcome > Outcome::fail && check.outcome != Outcome::accepted ? 1 : 0;
    if (check.outcome == Outcome::error) verdict.outcome = Outcome::error;
    fails = fails || check.outcome == Outcome::fail ||
            (policy.strict && check.outcome == Outcome::inconclusive && !measured.budget->warns_only);
    verdict.checks.push_back(std::move(check));
  }
  if (baseline_is_useless && verdict.outcome != Outcome::error) {
    verdict.add_problem("baseline", "the baseline has nothing for any budget with max_regression");
  }
  if (policy.strict && uncompared > 0) {
    verdict.add_problem("baseline", fmt::format("--strict, and no baseline for {}", counted(uncompared, "check")));
  }
  if (verdict.checks.empty()) verdict.add_problem("budget", budgets.path + ": there are no budgets in it");
  if (fails && verdict.outcome == Outcome::pass) verdict.outcome = Outcome::fail;
  return verdict;
}

}  // namespace inferbudget
