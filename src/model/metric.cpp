#include "model/metric.hpp"

#include <algorithm>
#include <array>

namespace inferbudget {

std::span<const Metric> metric_catalogue() {
  using enum Kind;
  using enum Better;
  static constexpr auto kMetrics = std::to_array<Metric>({
      {"ttft", time, lower},
      {"tpot", time, lower},
      {"itl", time, lower},
      {"decode_tok_s", token_rate, higher},
      {"prefill_tok_s", token_rate, higher},
      {"output_tok_s", token_rate, higher},
      {"e2e_latency", time, lower},
      {"control_hz", frequency, higher},
      {"peak_gpu_memory", memory, lower, "max"},
      {"allreduce_wait_share", ratio, lower},
      {"allreduce_wait", time, lower},
      {"collective_wait_share", ratio, lower},
      {"idle_share", ratio, lower},
      {"step_time", time, lower},
      {"compute_time", time, lower},
      {"span_time", time, lower},
      {"span_count", count, lower},
      {"span_duration", time, lower},
      {"bus_bandwidth", bandwidth, higher},
      {"time", time, lower},
      {"nonfinite", count, lower, "sum"},
      {"errors", count, lower, "sum"},
      {"error_rate", ratio, lower, "mean"},
  });
  return kMetrics;
}

const Metric* find_metric(std::string_view name) {
  const auto metrics = metric_catalogue();
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

std::optional<Kind> kind_of_metric(std::string_view name) {
  if (const Metric* metric = find_metric(name)) return metric->kind;
  const auto unit = parse_field_name(name).unit;
  return unit ? std::optional(unit->kind) : std::nullopt;
}

std::optional<Better> better_of(std::string_view metric, Kind kind) {
  if (const Metric* known = find_metric(metric)) return known->better;
  if (kind == Kind::time || kind == Kind::memory) return Better::lower;
  if (kind == Kind::token_rate || kind == Kind::frequency || kind == Kind::bandwidth) return Better::higher;
  return std::nullopt;
}

}  // namespace inferbudget
