#include "gate/work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stats/quantiles.hpp"

namespace inferbudget {

void compare_work(const SeriesList& candidates, const Series& baseline, Measured& measured) {
  const Series& own = **std::ranges::min_element(candidates, {}, &Series::count);
  if (own.metric.is_tally()) return;
  if (own.count > 0 && 2 * own.count < baseline.count && !own.source->is_adaptive)
    measured.less_work =
        fmt::format("only {}, where the baseline has {}", counted(own.count, "sample"), baseline.count);
  Strings differences;
  for (const auto& [name, member] : {std::pair("prompt", &Tokens::prompt), std::pair("output", &Tokens::output)}) {
    std::vector<double> counts;
    for (const Series* series : candidates) {
      if (const auto count = series->tokens.*member) counts.push_back(*count);
    }
    const auto before = baseline.tokens.*member;
    if (counts.empty() || !before || std::abs(median(counts) - *before) <= 0.1 * *before) continue;
    differences.push_back(fmt::format("{} {} tokens a request, where the baseline has {}",
                                      format_quantity(median(counts), Kind::count), name,
                                      format_quantity(*before, Kind::count)));
  }
  if (measured.budget->max_regression) measured.other_work = join(differences, "; ");
}

void judge_work(Measured& measured, const Policy& policy, Strings& reasons) {
  Check& check = measured.check;
  const Outcome stop = policy.accepts_regressions ? Outcome::accepted : Outcome::error;
  if (!measured.other_work.empty()) {
    const bool is_void = check.metric.depends_on_length(check.kind);
    reasons.insert(reasons.begin(), measured.other_work + (is_void ? ", so the two cannot be compared" : ""));
    check.outcome = std::min(check.outcome, is_void || policy.accepts_regressions ? stop : Outcome::warn);
  }
  if (measured.less_work.empty()) return;
  reasons.insert(reasons.begin(), measured.less_work);
  check.outcome = std::min(check.outcome, stop);
}

}  // namespace inferbudget
