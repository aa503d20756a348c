#pragma once

#include "collect/plan.hpp"

namespace inferbudget {

/// How much a record holds. To find nothing wrong in a file is evidence only if the file has something to be wrong.
enum class Substance {
  none,
  /// Enough to stand for a request or a step, which could have failed.
  attempt,
  /// Numbers, which could have been NaN.
  numbers,
};

/// What one of a file's records has to hold for the query to report a count of 0.
Substance substance_needed(const Query& query);

/// A record, with what its plan has found.
struct Weighed {
  const Record& record;
  Row row;
  const Plan& plan;
  const Health& health;
};

Substance substance_of(const Weighed& weighed);

/// For a file's only document, which may be no more than the settings of a run that gave no results.
/// `has_records`: it has lists of records, which are weighed one by one.
Substance substance_of_document(const Weighed& document, bool has_records, const Mapping& mapping);

}  // namespace inferbudget
