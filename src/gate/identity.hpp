#pragma once

#include <string>
#include <vector>

#include "gate/catalogue.hpp"

namespace inferbudget {

/// What names each series: its labels; where those collide, its context, then its other text, then its path without
/// dates. Series that still collide get equal identities.
std::vector<Labels> identify(const SeriesList& series);

/// For each identity, as text, the labels that differ within the list or that `always` names.
Strings subjects_of(const std::vector<Labels>& identities, const Strings& always);

/// For each of `own`, the series of `other` that measured the same thing, or null. `by` names labels that must agree.
SeriesList match(const SeriesList& own, const SeriesList& other, const Strings& by);

}  // namespace inferbudget
