#pragma once

#include <vector>

#include "model/series.hpp"

namespace inferbudget {

/// Each of `own` with the reference's first output of the same key, or else of the same position.
struct Pairs {
  Pairs(const std::vector<Output>& own, const std::vector<Output>& reference);

  struct Pair {
    const Output* own;
    const Output* reference;
    /// Its key, or "output 3".
    std::string name;
  };
  std::vector<Pair> pairs;
  /// The names of the reference's outputs that have no partner.
  Strings missing;
};

/// How two runs' outputs agree.
struct Agreement {
  /// In the order of the outputs. NaN where a pair has no figure, such as for another shape.
  std::vector<double> samples;
  /// How many differ and where, without their text or token ids.
  Strings findings;
};

/// Fails where the outputs cannot be compared in this way.
Agreement agreement_of(const Pairs& pairs, const Query& query, std::size_t threads);

}  // namespace inferbudget
