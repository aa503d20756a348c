#include "readers/trace/steps.hpp"

#include <algorithm>
#include <numeric>

#include "collect/rule.hpp"
#include "readers/trace/costs.hpp"

namespace inferbudget {
namespace {

constexpr double kNsPerMs = 1e6;

/// Unions, each holding the one before it, except that `with_allreduce` lies between the first two.
struct Device {
  Coverage compute;
  Coverage with_allreduce;
  Coverage with_collectives;
  Coverage busy;
  bool has_allreduce = false;
  bool has_collective = false;
};

/// Settles what Ascend's spans are, now that their processes have names, and puts them on their device.
void resolve_ascend(Timeline& timeline) {
  for (SpanKind& kind : timeline.kinds) {
    if (kind.role != SpanRole::ascend_compute && kind.role != SpanRole::ascend_collective) continue;
    const Timeline::Process& process = timeline.processes[kind.process];
    if (kind.role == SpanRole::ascend_compute) {
      kind.role = process.name == "Overlap Analysis" ? SpanRole::compute : SpanRole::other;
    } else if (process.name == "Communication" || process.name == "HCCL") {
      kind.role = kind.name == "hcom_allReduce" ? SpanRole::allreduce : SpanRole::collective;
    } else {
      kind.role = SpanRole::other;
    }
    if (kind.role != SpanRole::other) kind.process = process.label;
  }
}

std::map<std::string, Device> devices_of(const Timeline& timeline) {
  std::map<std::string, std::map<SpanRole, std::vector<Interval>>> spans;
  for (const SpanKind& kind : timeline.kinds) {
    if (!is_on_device(kind) || kind.intervals.empty()) continue;
    std::vector<Interval>& all = spans[kind.process][kind.role];
    all.insert(all.end(), kind.intervals.begin(), kind.intervals.end());
  }
  std::map<std::string, Device> devices;
  for (auto& [name, by_role] : spans) {
    Device& device = devices[name];
    device.has_allreduce = by_role.contains(SpanRole::allreduce);
    device.has_collective = device.has_allreduce || by_role.contains(SpanRole::collective);
    device.compute = Coverage(std::move(by_role[SpanRole::compute]));
    device.with_allreduce = device.compute.with(Coverage(std::move(by_role[SpanRole::allreduce])));
    device.with_collectives = device.with_allreduce.with(Coverage(std::move(by_role[SpanRole::collective])));
    device.busy = device.with_collectives.with(Coverage(std::move(by_role[SpanRole::copy])));
  }
  return devices;
}

std::vector<Interval> steps_of(const Timeline& timeline, const std::map<std::string, Device>& devices, Strings& notes) {
  std::vector<Interval> steps;
  for (const SpanKind& kind : timeline.kinds) {
    if (kind.role == SpanRole::step) steps.insert(steps.end(), kind.intervals.begin(), kind.intervals.end());
  }
  std::erase_if(steps, [](Interval step) { return step.length() == 0; });
  std::ranges::sort(steps);
  if (devices.empty()) return steps;
  Interval work{INT64_MAX, INT64_MIN};
  for (const auto& [name, device] : devices) {
    work = {std::min(work.begin, device.busy.extent().begin), std::max(work.end, device.busy.extent().end)};
  }
  if (steps.empty()) return work.length() > 0 ? std::vector{work} : steps;
  if (work.end > steps.back().begin) {
    steps.back().end = std::max(steps.back().end, work.end);
  } else {
    steps.pop_back();
    notes.emplace_back("the last step, in which the device did nothing");
  }
  return steps;
}

/// The step in which a time falls; before the first, the first.
std::size_t step_at(const std::vector<Interval>& steps, std::int64_t time) {
  const auto next = std::ranges::upper_bound(steps, time, {}, &Interval::begin);
  return next == steps.begin() ? 0 : static_cast<std::size_t>(next - steps.begin()) - 1;
}

class StepRecords {
 public:
  StepRecords(const Value& envelope, const std::vector<Interval>& steps, const Emit& emit)
      : rank_(envelope["distributedInfo"]["rank"]),
        gpu_(envelope["deviceProperties"].elements().empty() ? kAbsent
                                                             : envelope["deviceProperties"].elements()[0]["name"]),
        steps_(steps),
        emit_(emit) {}

  /// Returns how the mean step divides.
  std::vector<Part> emit_devices(const std::map<std::string, Device>& devices) {
    std::vector<Part> split{{Profile::kCompute}, {Profile::kExposed}, {"copies"}, {Profile::kIdle}};
    for (const auto& [name, device] : devices) {
      for (std::size_t i = 0; i < steps_.size(); ++i) {
        const Interval step = steps_[i];
        const auto ms = [&](const Coverage& coverage) { return static_cast<double>(coverage.within(step)) / kNsPerMs; };
        const double length = static_cast<double>(step.length()) / kNsPerMs;
        const double compute = ms(device.compute);
        const double exposed = ms(device.with_collectives) - compute;
        const double idle = length - ms(device.busy);
        begin(i, devices.size() > 1 ? Value(std::string_view(name)) : Value());
        record_.add("step_time_ms", length);
        record_.add("compute_time_ms", compute);
        record_.add("idle_share", idle / length);
        if (device.has_collective) record_.add("collective_wait_share", exposed / length);
        if (device.has_allreduce) record_.add("allreduce_wait_ms", ms(device.with_allreduce) - compute);
        if (device.has_allreduce) record_.add("allreduce_wait_share", (ms(device.with_allreduce) - compute) / length);
        emit_(record_.record());
        auto part = split.begin();
        for (const double time : {compute, exposed, length - compute - exposed - idle, idle}) {
          (part++)->value += time / static_cast<double>(steps_.size() * devices.size());
        }
      }
    }
    for (std::size_t i = 0; devices.empty() && i < steps_.size(); ++i) {
      begin(i, Value());
      record_.add("step_time_ms", static_cast<double>(steps_[i].length()) / kNsPerMs);
      emit_(record_.record());
    }
    return devices.empty() || steps_.empty() ? std::vector<Part>() : split;
  }

  void emit_memory(const std::vector<Timeline::Memory>& events) {
    std::map<double, std::map<std::size_t, double>> peaks;
    for (const Timeline::Memory& event : events) {
      double& peak = peaks[event.device][step_at(steps_, event.time)];
      if (!(event.bytes <= peak)) peak = event.bytes;
    }
    for (const auto& [device, by_step] : peaks) {
      for (const auto& [step, bytes] : by_step) {
        begin(step, peaks.size() > 1 ? Value(device) : Value());
        record_.add("peak_gpu_memory_bytes", bytes);
        emit_(record_.record());
      }
    }
  }

  void emit_spans(const Timeline& timeline, std::size_t pattern, const std::string& glob) {
    std::vector<std::vector<double>> durations(std::max<std::size_t>(steps_.size(), 1));
    bool found = false;
    for (const SpanKind& kind : timeline.kinds) {
      if (std::ranges::find(kind.patterns, pattern) == kind.patterns.end()) continue;
      for (const Interval span : kind.intervals) {
        durations[step_at(steps_, span.begin)].push_back(static_cast<double>(span.length()) / kNsPerMs);
        found = true;
      }
    }
    const auto field = [&](const char* metric) { return span_field({.metric = metric, .span = glob}); };
    const std::string time = field("span_time");
    const std::string count = field("span_count");
    const std::string duration = field("span_duration");
    for (std::size_t i = 0; found && i < durations.size(); ++i) {
      begin(i, Value());
      record_.add(time, std::accumulate(durations[i].begin(), durations[i].end(), 0.0));
      record_.add(count, static_cast<double>(durations[i].size()));
      if (!durations[i].empty()) record_.add(duration, std::span<const double>(durations[i]));
      emit_(record_.record());
    }
  }

 private:
  void begin(std::size_t step, const Value& device) {
    record_.clear();
    record_.add("rank", rank_);
    record_.add("device", device);
    record_.add("gpu", gpu_);
    record_.add("step", static_cast<double>(step + 1));
  }

  Value rank_;
  Value gpu_;
  const std::vector<Interval>& steps_;
  const Emit& emit_;
  Fields record_;
};

}  // namespace

Strings span_patterns(const std::vector<Query>& queries) {
  Strings patterns;
  for (const Query& query : queries) {
    if (!query.span.empty() && !is_one_of(query.span, patterns)) patterns.push_back(query.span);
  }
  return patterns;
}

bool is_ascend(const Timeline& timeline) {
  return std::ranges::any_of(timeline.processes, [](const auto& process) {
    return process.second.name == "Overlap Analysis" || process.second.name == "Ascend Hardware";
  });
}

void measure_steps(Timeline& timeline, const Value& envelope, const std::vector<Query>& queries, const Emit& emit,
                   Source& source) {
  resolve_ascend(timeline);
  const std::map<std::string, Device> devices = devices_of(timeline);
  const std::vector<Interval> steps = steps_of(timeline, devices, source.notes);
  StepRecords records(envelope, steps, emit);
  Profile profile = costs_of(timeline, steps);
  profile.split = records.emit_devices(devices);
  source.profile = std::move(profile);
  records.emit_memory(timeline.memory);
  const Strings patterns = span_patterns(queries);
  for (std::size_t i = 0; i < patterns.size(); ++i) records.emit_spans(timeline, i, patterns[i]);
}

}  // namespace inferbudget
