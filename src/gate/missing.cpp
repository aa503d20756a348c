#include "gate/missing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace inferbudget {
namespace {

std::string a_few(const std::set<std::string>& names) {
  Strings shown(names.begin(), names.end());
  if (shown.size() > 4) {
    shown.resize(3);
    shown.push_back(fmt::format("and {} more", names.size() - 3));
  }
  return join(shown);
}

}  // namespace

std::string why_missing(const Budget& budget, const std::vector<Run>& runs, const SeriesList& found) {
  const Query& query = budget.query;
  const std::string selection = query.selection();
  std::set<std::string> files;
  std::set<std::string> admitted;
  std::set<std::string> fields;
  bool has_broken_files = false;
  for (const Run& run : runs) {
    has_broken_files = has_broken_files || !run.problems.empty();
    for (const auto& source : run.sources) {
      // With many files, only a refusal is worth naming them for.
      const std::string name = found.empty() ? fmt::format("{} ({})", source->path, source->format) : "";
      files.insert(name);
      if (!query.scope.admits(source->path, source->format)) continue;
      if (!is_one_of(selection, source->selections)) {
        return fmt::format("the snapshot of {} was made without this budget; make it again", source->path);
      }
      admitted.insert(name);
      if (found.empty() || !query.by.empty()) fields.insert(source->fields.begin(), source->fields.end());
    }
  }
  const Strings known_fields(fields.begin(), fields.end());
  for (const std::string& label : found.empty() ? Strings() : query.by) {
    const auto lacks_it = [&](const Series* series) {
      return !series->labels.contains(label) || series->labels.at(label) == kNoLabel;
    };
    if (std::ranges::all_of(found, lacks_it))
      return fmt::format("no record has '{}' to split by{}", label, suggestion(label, known_fields));
  }
  if (!found.empty()) return "";
  if (files.empty())
    return has_broken_files ? "no data, because no artifact could be read"
                            : "no data: none of the files is an artifact";
  if (admitted.empty()) return fmt::format("from: {} matches none of {}", join(query.scope.from), a_few(files));
  if (!query.scope.where.empty()) {
    const std::string hint = suggestion(query.scope.where[0].field, known_fields);
    return fmt::format("no record with {} has {} in {}{}", describe(query.scope.where), query.metric, a_few(admitted),
                       hint);
  }
  if (!query.span.empty()) return fmt::format("no span or kernel matches '{}' in {}", query.span, a_few(admitted));
  if (is_tally(query.metric)) {
    return fmt::format("no {} can be counted in {}: there are no results, or the format does not tell", query.metric,
                       a_few(admitted));
  }
  Strings names = known_fields;
  for (const Metric& metric : metric_catalogue()) names.emplace_back(metric.name);
  const std::string hint = suggestion(query.metric, names);
  return fmt::format("no {} was measured in {}{}", query.metric, a_few(admitted),
                     hint.empty() ? "; inferbudget inspect shows what was" : hint);
}

SeriesList dropped_series(const Budget& budget, const Evidence& evidence, const SeriesList& found) {
  // The timings' own budgets notice a series that is gone.
  if (evidence.baselines.empty() || (is_tally(budget.query.metric) && !budget.max_regression)) return {};
  SeriesList before = select(evidence.baselines.back(), budget);
  const SeriesList matched = match(found, before, budget.query.by);
  const std::set<const Series*> kept(matched.begin(), matched.end());
  std::erase_if(before, [&](const Series* series) { return kept.contains(series) || !series->problem.empty(); });
  return before;
}

std::string why_dropped(const Series& dropped, const SeriesList& found) {
  const auto only_in = [](const Series& series, const Series& other) {
    Labels own;
    std::ranges::set_difference(series.labels, other.labels, std::inserter(own, own.end()));
    if (series.labels == other.labels)
      std::ranges::set_difference(series.context, other.context, std::inserter(own, own.end()));
    return describe(own);
  };
  if (found.size() != 1 || only_in(dropped, *found[0]).empty() || only_in(*found[0], dropped).empty())
    return fmt::format("the newest baseline has this series, in {}, and this run does not", dropped.source->path);
  return fmt::format("the baseline measured {}, and this run {}", only_in(dropped, *found[0]),
                     only_in(*found[0], dropped));
}

std::string why_collision(const Series& first, const Series& second) {
  const std::string where = first.source == second.source
                                ? fmt::format("{} has two results", first.source->path)
                                : fmt::format("{} and {} have results", first.source->path, second.source->path);
  return where + " that nothing tells apart; remove the old one, or give repetitions as separate --runs";
}

}  // namespace inferbudget
