#include "readers/trace/timeline.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace inferbudget {
namespace {

/// Kept from file to file, since RE2 gets faster as it learns.
std::shared_ptr<const RE2> any_of(std::string builtin, const Strings& more) {
  thread_local std::map<std::string, std::shared_ptr<const RE2>> compiled;
  for (const std::string& pattern : more) builtin += "|(?:" + pattern + ")";
  auto& regex = compiled[builtin];
  if (!regex) regex = std::make_shared<const RE2>("(?i)" + builtin);
  return regex;
}

}  // namespace

void SpanKind::add(Interval span) {
  total += std::min(span.length(), INT64_MAX - total);
  longest = std::max(longest, span.length());
  ++count;
  if ((role != SpanRole::other && role != SpanRole::operation) || !patterns.empty()) intervals.push_back(span);
}

Timeline::Timeline(const TraceOptions& options, Strings span_patterns)
    : step_(options.step),
      span_patterns_(std::move(span_patterns)),
      collective_(any_of("nccl|rccl|dpsk::ep|deep_ep", options.collectives)),
      allreduce_(any_of("all_?reduce|cross_device_reduce", options.allreduces)) {}

SpanKind Timeline::classify(std::string_view process, std::string_view category, std::string_view name,
                            std::string_view collective) const {
  SpanKind kind{std::string(process), std::string(name)};
  const std::string type = lower(category);
  if (type == "gpu_user_annotation") return kind;  // A copy of a host span.
  for (std::size_t i = 0; i < span_patterns_.size(); ++i) {
    if (glob_matches(span_patterns_[i], name)) kind.patterns.push_back(i);
  }
  const auto is_allreduce = [&] {
    return RE2::PartialMatch(kind.name, *allreduce_) || RE2::PartialMatch(std::string(collective), *allreduce_);
  };
  if (type == "kernel") {
    kind.role = is_allreduce()                               ? SpanRole::allreduce
                : RE2::PartialMatch(kind.name, *collective_) ? SpanRole::collective
                                                             : SpanRole::compute;
  } else if (type == "gpu_memcpy" || type == "gpu_memset" || type == "memcpy" || type == "memset") {
    kind.role = SpanRole::copy;
  } else if (glob_matches(step_, name)) {
    kind.role = SpanRole::step;
  } else if (name == "Computing") {
    kind.role = SpanRole::ascend_compute;
  } else if (name.starts_with("hcom_")) {
    kind.role = SpanRole::ascend_collective;
    kind.name = is_allreduce() ? "hcom_allReduce" : name.substr(0, name.find("__"));  // The rest numbers the call.
  } else if (is_one_of(type, {"cpu_op", "operator", "user_annotation", "cuda_runtime", "runtime"})) {
    kind.role = SpanRole::operation;
  }
  return kind;
}

SpanKind& Timeline::shared_kind(Hash key, const SpanKind& like) {
  SpanKind*& kind = index_[key];
  if (kind != nullptr) return *kind;
  if (kinds.size() == limits::kSpanNames) throw Error("more than {} distinct span names", limits::kSpanNames);
  kind = &kinds.emplace_back(SpanKind{like.process, like.name, like.role, like.patterns});
  return *kind;
}

Strings Timeline::finish() {
  std::size_t unpaired = 0;
  for (auto& [track, edges] : edges_) {
    if (!std::ranges::is_sorted(edges, {}, &Edge::time)) std::ranges::stable_sort(edges, {}, &Edge::time);
    std::vector<Edge> open;
    for (const Edge edge : edges) {
      if (edge.kind != nullptr) {
        open.push_back(edge);
      } else if (open.empty()) {
        ++unpaired;
      } else {
        open.back().kind->add({open.back().time, edge.time});
        open.pop_back();
      }
    }
    unpaired += open.size();
  }
  edges_.clear();
  if (step_ != TraceOptions().step && std::ranges::count(kinds, SpanRole::step, &SpanKind::role) == 0)
    throw Error("no span matches the step '{}' under trace: in the budget file", step_);
  Strings notes;
  if (unpaired > 0) notes.push_back(counted(unpaired, "begin or end event") + " without its other half");
  if (untimed_ > 0) notes.push_back(counted(untimed_, "span") + " without a valid time or duration");
  return notes;
}

}  // namespace inferbudget
