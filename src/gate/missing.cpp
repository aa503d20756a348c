#include "gate/missing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/privacy.hpp"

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

/// Why a condition looks mistyped, if it does.
std::string why_mistyped(const Condition& condition, const std::string& value,
                         const std::vector<const Source*>& sources) {
  Sighting all;
  std::set<std::string> keys;
  for (const Source* source : sources) {
    const auto found = source->sightings.find({condition.field, value});
    if (found == source->sightings.end() || found->second.has_value) return "";
    all.has_field = all.has_field || found->second.has_field;
    found->second.has_field ? all.others.insert_range(found->second.others) : keys.insert_range(found->second.others);
    if (!found->second.has_field) keys.insert_range(source->fields);
  }
  if (!all.has_field) {
    const std::string key = condition.field.substr(condition.field.rfind('.') + 1);
    const auto near = std::ranges::find_if(keys, std::bind_front(is_misspelling, key));
    return near == keys.end() ? ""
                              : fmt::format("where: no record has '{}'; did you mean '{}'?", condition.field, *near);
  }
  // To leave out what a run may not have is no mistake.
  const auto is_near = [&](const std::string& other) {
    return is_misspelling(value, other) || (parse_number(value) && parse_number(value) == parse_number(other));
  };
  if (is_one_of(lower(value), {"null", "true", "false"}) ||
      (condition.negated && std::ranges::none_of(all.others, is_near)))
    return "";
  Strings names;
  for (const std::string& other : all.others) names.push_back(shown_label(condition.field, other));
  return fmt::format("where: no record has {}={}{}", condition.field, value, suggestion(value, names));
}

}  // namespace

std::string why_missing(const Budget& budget, const std::vector<Catalogue>& runs, const SeriesList& found) {
  const Query& query = budget.query;
  const Selection selection = query.selection();
  const auto lacks_values = [&](const std::string& label) {
    return !found.empty() && std::ranges::all_of(found, [&](const Series* series) {
      return !series->labels.contains(label) || series->labels.at(label) == kNoLabel;
    });
  };
  const auto unknown_label = std::ranges::find_if(query.by, lacks_values);
  const bool is_sound = !found.empty() && unknown_label == query.by.end();
  std::set<std::string> files;
  std::set<std::string> admitted;
  std::set<std::string> fields;
  std::vector<const Source*> sources;
  bool has_broken_files = false;
  for (const Catalogue& catalogue : runs) {
    has_broken_files = has_broken_files || !catalogue.run.problems.empty();
    for (const auto& source : catalogue.run.sources) {
      const bool is_admitted = query.scope.admits(source->path, source->format);
      if (is_admitted && !catalogue.was_asked(*source, selection))
        return fmt::format("the snapshot of {} was made without this budget; make it again", source->path);
      if (is_admitted) sources.push_back(source.get());
      if (is_sound) continue;
      const std::string name = *files.insert(fmt::format("{} ({})", source->path, source->format)).first;
      if (is_admitted) admitted.insert(name);
      if (is_admitted) fields.insert_range(source->fields);
    }
  }
  for (const Condition& condition : query.scope.where) {
    for (const std::string& value : condition.patterns) {
      if (std::string reason = why_mistyped(condition, value, sources); !reason.empty()) return reason;
    }
  }
  const Strings known_fields(fields.begin(), fields.end());
  if (unknown_label != query.by.end())
    return fmt::format("no record has '{}' to split by{}", *unknown_label, suggestion(*unknown_label, known_fields));
  if (!found.empty()) return "";
  if (files.empty())
    return has_broken_files ? "no data, because no artifact could be read"
                            : "no data: none of the files is an artifact";
  if (admitted.empty()) return fmt::format("from: {} matches none of {}", join(query.scope.from), a_few(files));
  if (!query.scope.where.empty()) {
    const std::string hint = suggestion(query.scope.where[0].field, known_fields);
    return fmt::format("no record with {} has {} in {}{}", describe(query.scope.where), query.metric.name(),
                       a_few(admitted), hint);
  }
  if (!query.span.empty()) return fmt::format("no span or kernel matches '{}' in {}", query.span, a_few(admitted));
  if (query.metric.is_tally()) {
    return fmt::format("no {} can be counted in {}: there are no results, or the format does not tell",
                       query.metric.name(), a_few(admitted));
  }
  Strings names = known_fields;
  for (const KnownMetric& metric : known_metrics()) names.emplace_back(metric.name);
  const std::string hint = suggestion(query.metric.name(), names);
  return fmt::format("no {} was measured in {}{}", query.metric.name(), a_few(admitted),
                     hint.empty() ? "; inferbudget inspect shows what was" : hint);
}

SeriesList dropped_series(const Budget& budget, const std::vector<Catalogue>& baselines, const SeriesList& found) {
  // The timings' own budgets notice a series that is gone.
  if (baselines.empty() || (budget.query.metric.is_tally() && !budget.max_regression)) return {};
  SeriesList before = baselines.back().select(budget);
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
