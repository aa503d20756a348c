#include "readers/trace/costs.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/privacy.hpp"

namespace inferbudget {
namespace {

using Costs = std::unordered_map<std::string, Cost>;

double in_ms(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

/// A kernel's name without its return type, template arguments and parameters, which can run to kilobytes.
std::string short_name(std::string_view name) {
  std::string text = replace_all(name.substr(name.starts_with("void ") ? 5 : 0), "(anonymous namespace)::", "");
  text.resize(std::min(text.size(), text.find_first_of("<(", 1)));
  return shorten(trim(text), 100);
}

std::vector<Cost> costliest(const Costs& all) {
  std::vector<Cost> costs;
  for (const auto& [name, cost] : all) costs.push_back({name, cost.ms, cost.calls});
  std::ranges::sort(costs,
                    [](const Cost& a, const Cost& b) { return std::tie(b.ms, a.name) < std::tie(a.ms, b.name); });
  costs.resize(std::min(costs.size(), Profile::kCosts));
  for (Cost& cost : costs) cost.name = without_secrets(cost.name);
  return costs;
}

std::vector<double> first_durations(const Timeline& timeline, SpanRole role) {
  std::vector<Interval> spans;
  for (const SpanKind& kind : timeline.kinds) {
    if (kind.role == role) spans.insert(spans.end(), kind.intervals.begin(), kind.intervals.end());
  }
  std::vector<Interval> first(std::min(spans.size(), Profile::kCollectives));
  std::ranges::partial_sort_copy(spans, first);
  std::vector<double> durations;
  for (const Interval span : first) durations.push_back(in_ms(span.length()));
  return durations;
}

/// Ascend lists its kernels apart from the compute track, among waits and signals that are no work.
bool is_ascend_kernel(const Timeline& timeline, const SpanKind& kind) {
  const auto process = timeline.processes.find(kind.process);
  const bool is_task = kind.name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
  return process != timeline.processes.end() && process->second.name == "Ascend Hardware" && !is_task;
}

}  // namespace

bool is_on_device(const SpanKind& kind) {
  return kind.role == SpanRole::compute || kind.role == SpanRole::copy || kind.role == SpanRole::collective ||
         kind.role == SpanRole::allreduce;
}

Profile costs_of(const Timeline& timeline, const std::vector<Interval>& steps) {
  Profile profile;
  const auto step_count = static_cast<double>(std::max<std::size_t>(steps.size(), 1));
  const bool has_roles = std::ranges::any_of(
      timeline.kinds, [](const SpanKind& kind) { return kind.role == SpanRole::operation || is_on_device(kind); });
  Costs kernels;
  Costs operations;
  for (const SpanKind& kind : timeline.kinds) {
    const bool is_kernel = (is_on_device(kind) && kind.name != "Computing") || is_ascend_kernel(timeline, kind);
    const bool is_operation = kind.role == SpanRole::operation || (!has_roles && kind.role == SpanRole::other);
    if (kind.count == 0 || (!is_kernel && !is_operation)) continue;
    Cost& cost = is_kernel ? kernels[short_name(kind.name)] : operations[shown_label("", shorten(kind.name, 100))];
    cost.ms += in_ms(kind.total) / step_count;
    cost.calls += static_cast<double>(kind.count) / step_count;
    if (is_on_device(kind) && in_ms(kind.longest) > profile.longest.value) {
      profile.longest = {short_name(kind.name), in_ms(kind.longest)};
    }
  }
  profile.kernels = costliest(kernels);
  profile.operations = costliest(operations);
  profile.allreduces = first_durations(timeline, SpanRole::allreduce);
  profile.other_collectives = first_durations(timeline, SpanRole::collective);
  for (const Interval step : steps) profile.total_ms += in_ms(step.length());
  return profile;
}

}  // namespace inferbudget
