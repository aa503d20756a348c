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
  /// How the run falls short of the baseline's samples, and how its requests differ in length.
  std::string less_work;
  std::string other_work;
  /// What makes a warning of a comparison that passes.
  Strings doubts;
};

/// The evidence, ready to be searched.
struct Catalogues {
  explicit Catalogues(const Evidence& evidence)
      : candidates(std::from_range, evidence.candidates),
        baselines(std::from_range, evidence.baselines),
        paired(evidence.paired),
        baselines_are_named(evidence.baselines_are_named) {}

  std::vector<Catalogue> candidates;
  std::vector<Catalogue> baselines;
  bool paired;
  bool baselines_are_named;
};

/// One for each of the budget's series, and one for each reason why it cannot be judged.
std::vector<Measured> measure(const Budget& budget, const Catalogues& evidence);

}  // namespace inferbudget
