#include "gate/catalogue.hpp"

#include <algorithm>

namespace inferbudget {
namespace {

/// As it is, and as a snapshot that has no ids stores it.
std::array<Selection, 2> spellings(const Selection& selection) { return {selection, {selection.text, ""}}; }

}  // namespace

Catalogue::Catalogue(const Run& of) : run(of) {
  for (const Series& series : run.series) series_[series.selection].push_back(&series);
  for (const auto& source : run.sources) {
    for (const Selection& selection : source->selections) asked_[selection].insert(source.get());
  }
}

SeriesList Catalogue::find(const Selection& selection) const {
  SeriesList found;
  for (const Selection& spelling : spellings(selection)) {
    if (series_.contains(spelling)) found.append_range(series_.at(spelling));
  }
  return found;
}

bool Catalogue::was_asked(const Source& source, const Selection& selection) const {
  return std::ranges::any_of(spellings(selection), [&](const Selection& spelling) {
    return asked_.contains(spelling) && asked_.at(spelling).contains(&source);
  });
}

SeriesList Catalogue::select(const Budget& budget) const {
  const Selection selection = budget.query.selection();
  SeriesList selected = find(selection);
  // A snapshot made under other budgets cannot leave out what today's cover, so all its failures count.
  for (const Series* series :
       budget.query.unless.empty() ? SeriesList() : find(whole(budget.query.metric).selection())) {
    if (!was_asked(*series->source, selection)) selected.push_back(series);
  }
  std::erase_if(selected, [&](const Series* series) {
    const auto admits = [&](const Scope& scope) { return scope.admits(series->source->path, series->source->format); };
    return !admits(budget.query.scope) || std::ranges::any_of(budget.replaced_by, admits);
  });
  std::ranges::sort(selected);
  return selected;
}

}  // namespace inferbudget
