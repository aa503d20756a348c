#pragma once

#include "formats/plan.hpp"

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

/// `plan` is the record's own.
Substance substance_of(const Record& record, const Plan& plan);

/// For a file's only document, which may be no more than the settings of a run that gave no results.
/// `has_records`: it has lists of records, which are weighed one by one.
Substance substance_of_document(const Record& document, bool has_records, const Plan& plan, const Mapping& mapping);

}  // namespace inferbudget
