#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/stat.hpp"
#include "model/unit.hpp"

namespace inferbudget {

enum class Better : std::uint8_t { lower, higher };

/// What sets a metric apart from a plain measurement.
enum class Role : std::uint8_t {
  measurement,
  /// How long a request took, which is more than 0 unless it failed.
  request_time,
  /// Of several runs, the worst counts.
  peak,
  /// Time lost to other ranks.
  allreduce_wait,
  collective_wait,
  /// About the spans that a budget's `span` names.
  span,
  /// How a pair of outputs agrees.
  match,
  difference,
  cosine,
  divergence,
  /// The share of right answers, which has a sampling error.
  accuracy,
  /// These three count bad records, warm-up included.
  nonfinite,
  errors,
  error_rate,
};

/// A metric that means the same in every format.
struct KnownMetric {
  std::string_view name;
  Kind kind;
  Better better;
  Role role = Role::measurement;
  Stat default_stat = Stat::median;
};
std::span<const KnownMetric> known_metrics();

/// What a budget is about: a known metric, or else a field of the records.
class Metric {
 public:
  Metric() = default;
  Metric(std::string_view name);
  Metric(const char* name) : Metric(std::string_view(name)) {}
  Metric(const std::string& name) : Metric(std::string_view(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_known() const { return known_ != nullptr; }
  [[nodiscard]] Role role() const { return is_known() ? known_->role : Role::measurement; }
  [[nodiscard]] Stat default_stat() const { return is_known() ? known_->default_stat : Stat::median; }
  /// A known metric's kind, or the one that a field's suffix gives away.
  [[nodiscard]] std::optional<Kind> kind() const;
  /// `of_values` decides for a field.
  [[nodiscard]] std::optional<Better> better(Kind of_values) const;

  /// Whether it moves with the length of prompts and answers, however fast the tokens are.
  [[nodiscard]] bool depends_on_length(Kind of_values) const;
  [[nodiscard]] bool counts_failures() const { return role() == Role::errors || role() == Role::error_rate; }
  [[nodiscard]] bool compares_outputs() const { return role() >= Role::match && role() <= Role::divergence; }
  [[nodiscard]] bool is_tally() const { return role() == Role::nonfinite || counts_failures(); }

  bool operator==(const Metric&) const = default;

 private:
  std::string name_;
  const KnownMetric* known_ = nullptr;
};

std::optional<Better> better_of(Kind kind);

}  // namespace inferbudget
