#pragma once

#include <optional>
#include <vector>

#include "gate/catalogue.hpp"
#include "gate/gate.hpp"
#include "gate/noise.hpp"

namespace inferbudget {

/// A check with its values found, before any limit is applied. Its outcome is `pass` unless that already decided it.
struct Measured {
  const Budget* budget = nullptr;
  Check check;
  std::optional<Comparison> comparison;
  /// Why there is nothing to compare with.
  std::string no_baseline;
  /// The newest baseline has this series and the candidate does not.
  bool is_dropped = false;
};

/// The evidence, ready to be searched.
struct Catalogues {
  explicit Catalogues(const Evidence& evidence)
      : candidates(std::from_range, evidence.candidates),
        baselines(std::from_range, evidence.baselines),
        paired(evidence.paired) {}

  std::vector<Catalogue> candidates;
  std::vector<Catalogue> baselines;
  bool paired;
};

/// One for each of the budget's series, and one for each reason why it cannot be judged.
std::vector<Measured> measure(const Budget& budget, const Catalogues& evidence);

}  // namespace inferbudget
