#pragma once

// Evidence that is not there, and words for why.

#include <string>
#include <vector>

#include "gate/identity.hpp"

namespace inferbudget {

/// Why the budget has no data in these runs, in which `found` was found; empty if it has.
std::string why_missing(const Budget& budget, const std::vector<Catalogue>& runs, const SeriesList& found);

/// The newest baseline's series that match none of `found`.
SeriesList dropped_series(const Budget& budget, const std::vector<Catalogue>& baselines, const SeriesList& found);
std::string why_dropped(const Series& dropped, const SeriesList& found);

std::string why_collision(const Series& first, const Series& second);

}  // namespace inferbudget
