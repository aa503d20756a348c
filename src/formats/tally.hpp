#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/accumulator.hpp"
#include "formats/filter.hpp"

namespace inferbudget {

/// What is wrong with one record.
struct Health {
  /// The record is one request or step, and it failed.
  bool failed = false;
  /// The format says something about failures, so 0 is evidence.
  bool reports_failures = false;
  double failures = 0;
  double attempts = 1;
  /// Its format says that it holds a NaN.
  bool is_marked = false;
  /// NaN or infinite values, by path. A record that its format marks may have one without a name.
  Strings nonfinite;
};

/// A format's signs of failure, resolved against one shape of record.
class HealthCheck {
 public:
  /// `unscanned` names fields that hold other records.
  HealthCheck(const Mapping& mapping, const Binder& binder, const Strings& unscanned, const Strings& label_fields);

  /// Comes first, and fills in `nonfinite`.
  void scan(const Record& record, Health& health) const {
    health.nonfinite.clear();
    if (record.may_hold_nonfinite()) name_nonfinite_fields(record, health.nonfinite);
  }
  /// All that this finds comes from the fields that `list_steering` gives.
  void examine(const Record& record, Health& health) const;
  void list_steering(std::vector<Accessor>& fields) const;
  /// Whether such records have a field to say that they failed; and one to say that they hold a NaN.
  [[nodiscard]] bool has_failure_field() const;
  [[nodiscard]] bool has_nonfinite_mark() const;
  /// Adds a bad record to the count of `nonfinite`, or of failures.
  void tally(const Health& health, bool of_failures, const Record& record, std::size_t number, bool is_document,
             Accumulator& into) const;

 private:
  void name_nonfinite_fields(const Record& record, Strings& found) const;
  void count_failures(const Record& record, Health& health) const;

  const Mapping& mapping_;
  BoundFilter failed_;
  BoundFilter invalid_;
  BoundFilter nonfinite_;
  std::vector<Accessor> failures_;
  std::vector<Accessor> successes_;
  std::vector<Accessor> attempts_;
  std::vector<Accessor> failure_rate_;
  std::vector<Accessor> title_;
  std::vector<std::size_t> scanned_;
};

}  // namespace inferbudget
