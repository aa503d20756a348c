#pragma once

#include <map>
#include <set>
#include <vector>

#include "budget/budget.hpp"
#include "model/series.hpp"

namespace inferbudget {

using SeriesList = std::vector<const Series*>;

/// A run's series by what was asked for, so that a budget finds its own at once.
class Catalogue {
 public:
  Catalogue(const Run& of);

  /// The series that a budget is about, in the order of the run.
  [[nodiscard]] SeriesList select(const Budget& budget) const;
  /// Whether the selection was looked for in this artifact, found or not.
  [[nodiscard]] bool was_asked(const Source& source, const Selection& selection) const;

  const Run& run;

 private:
  [[nodiscard]] SeriesList find(const Selection& selection) const;

  std::map<Selection, SeriesList> series_;
  std::map<Selection, std::set<const Source*>> asked_;
};

}  // namespace inferbudget
