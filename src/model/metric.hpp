#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/unit.hpp"

namespace inferbudget {

enum class Better { lower, higher };

/// A metric that means the same in every format. Any other name in a budget is a field of the records.
struct Metric {
  std::string_view name;
  Kind kind;
  Better better;
  std::string_view default_stat = "median";
};

std::span<const Metric> metric_catalogue();
const Metric* find_metric(std::string_view name);

/// The kind that a metric's name, or a field's suffix, gives away.
std::optional<Kind> kind_of_metric(std::string_view name);
std::optional<Better> better_of(std::string_view metric, Kind kind);

/// Metrics that count bad records, warm-up included.
constexpr bool counts_failures(std::string_view metric) { return metric == "errors" || metric == "error_rate"; }
constexpr bool is_tally(std::string_view metric) { return metric == "nonfinite" || counts_failures(metric); }
/// Metrics of the spans that a budget's `span` pattern names.
constexpr bool is_span_metric(std::string_view metric) {
  return metric == "span_time" || metric == "span_count" || metric == "span_duration";
}

}  // namespace inferbudget
