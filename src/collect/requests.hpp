#pragma once

#include <vector>

#include "mapping/filter.hpp"
#include "model/series.hpp"

namespace inferbudget {

/// What a record says of the requests behind it, be they one or a whole run's.
struct Requests {
  /// The record is one request or step, and it failed; or all of its requests did.
  bool failed = false;
  /// The format says something about failures, so 0 is evidence.
  bool reports_failures = false;
  double failures = 0;
  double attempts = 1;
  /// Whether it has a time, and an answer of some tokens.
  bool is_timed = false;
  bool is_answered = false;
  /// It has none of these, which is a failure where other records have: it might else be a score, or an embedding.
  bool lacks_time = false;
  bool lacks_answer = false;
};

/// A format's signs of work that was not done, resolved against one shape of record.
class RequestCheck {
 public:
  RequestCheck(const Mapping& mapping, const Binder& binder);

  void examine(Row row, Requests& requests) const;
  /// For each request.
  [[nodiscard]] Tokens tokens(Row row) const;
  /// Whether the record's answer is known to have no token after the first.
  [[nodiscard]] bool has_one_token(Row row) const { return tokens(row).output.value_or(2) <= 1; }
  [[nodiscard]] bool is_invalid(Row row) const { return invalid_.holds(row); }
  /// Whether such records have a field to say that they failed.
  [[nodiscard]] bool has_failure_field() const { return failed_.has_field() || invalid_.has_field() || has_counts_; }

 private:
  /// A TTFT or a latency, or a statistic of them.
  struct Time {
    Accessor field;
    /// The share of the requests that failed if it is 0. At least one did.
    double share = 0;
  };

  void bind_times(const std::vector<Rule>& rules, const Binder& binder);
  void count(Row row, Requests& requests) const;
  /// How many requests took no time.
  double examine_times(Row row, Requests& requests) const;

  bool tells_of_failures_;
  BoundFilter failed_;
  BoundFilter unsuccessful_;
  BoundFilter invalid_;
  std::vector<Accessor> failures_;
  std::vector<Accessor> successes_;
  std::vector<Accessor> attempts_;
  std::vector<Accessor> failure_rate_;
  bool has_counts_ = false;
  std::vector<Time> times_;
  /// It has a time to the first token, so it is no embedding.
  bool generates_ = false;
  std::vector<Accessor> prompt_;
  std::vector<Accessor> output_;
  std::vector<Accessor> all_prompts_;
  std::vector<Accessor> all_outputs_;
};

}  // namespace inferbudget
