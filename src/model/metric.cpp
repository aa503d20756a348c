#include "model/metric.hpp"

#include <algorithm>
#include <array>

namespace inferbudget {

std::span<const KnownMetric> known_metrics() {
  using enum Kind;
  using enum Better;
  static constexpr auto kMetrics = std::to_array<KnownMetric>({
      {"ttft", time, lower, Role::request_time},
      {"tpot", time, lower},
      {"itl", time, lower},
      {"decode_tok_s", token_rate, higher},
      {"prefill_tok_s", token_rate, higher},
      {"output_tok_s", token_rate, higher},
      {"e2e_latency", time, lower, Role::request_time},
      {"control_hz", frequency, higher},
      {"peak_gpu_memory", memory, lower, Role::peak, Stat::max},
      {"allreduce_wait_share", ratio, lower, Role::allreduce_wait},
      {"allreduce_wait", time, lower, Role::allreduce_wait},
      {"collective_wait_share", ratio, lower, Role::collective_wait},
      {"idle_share", ratio, lower},
      {"step_time", time, lower},
      {"compute_time", time, lower},
      {"span_time", time, lower, Role::span},
      {"span_count", count, lower, Role::span},
      {"span_duration", time, lower, Role::span},
      {"bus_bandwidth", bandwidth, higher},
      {"time", time, lower},
      {"output_match", ratio, higher, Role::match, Stat::mean},
      {"output_error", number, lower, Role::difference, Stat::max},
      {"output_cosine", number, higher, Role::cosine, Stat::min},
      {"output_kl", number, lower, Role::divergence, Stat::mean},
      {"accuracy", ratio, higher, Role::accuracy, Stat::mean},
      {"perplexity", number, lower, Role::measurement, Stat::mean},
      {"nonfinite", count, lower, Role::nonfinite, Stat::sum},
      {"errors", count, lower, Role::errors, Stat::sum},
      {"error_rate", ratio, lower, Role::error_rate, Stat::mean},
  });
  return kMetrics;
}

Metric::Metric(std::string_view name) : name_(name) {
  const auto found = std::ranges::find(known_metrics(), name, &KnownMetric::name);
  if (found != known_metrics().end()) known_ = &*found;
}

std::optional<Kind> Metric::kind() const {
  return is_known() ? known_->kind : parse_field_name(name_).unit.transform([](Unit unit) { return unit.kind; });
}

std::optional<Better> Metric::better(Kind of_values) const {
  return is_known() ? known_->better : better_of(of_values);
}

bool Metric::depends_on_length(Kind of_values) const {
  return is_one_of(name_, {"e2e_latency", "output_tok_s", "request_throughput", "request_goodput",
                           "total_token_throughput"}) ||
         (!is_known() && of_values == Kind::frequency);
}

std::optional<Better> better_of(Kind kind) {
  if (kind == Kind::time || kind == Kind::memory) return Better::lower;
  if (kind == Kind::token_rate || kind == Kind::frequency || kind == Kind::bandwidth) return Better::higher;
  return std::nullopt;
}

}  // namespace inferbudget
