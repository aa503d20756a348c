#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "parse/record.hpp"
#include "readers/trace/options.hpp"
#include "stats/intervals.hpp"

namespace re2 {
class RE2;
}

namespace inferbudget {

/// Ascend's roles count only once the process's name is known, which may come last.
enum class SpanRole { other, operation, step, compute, copy, collective, allreduce, ascend_compute, ascend_collective };

/// All the spans of one process that share a name and a category.
struct SpanKind {
  std::string process;
  std::string name;
  SpanRole role = SpanRole::other;
  /// Which of the budgets' span patterns match.
  std::vector<std::size_t> patterns;
  std::int64_t total = 0;
  std::int64_t longest = 0;
  std::size_t count = 0;
  /// Only for kinds that a metric needs; the rest is just summed.
  std::vector<Interval> intervals;

  void add(Interval span);
};

/// What a Chrome trace's events say, in far less memory than they take.
class Timeline {
 public:
  struct Memory {
    std::int64_t time;
    double device;
    double bytes;
  };
  struct Process {
    std::string name;
    std::string label;
  };

  Timeline(const TraceOptions& options, Strings span_patterns);

  std::unique_ptr<Batch> batch();
  /// Pairs B and E events, once all have been added. Returns notes on the events that were left out.
  Strings finish();

  std::deque<SpanKind> kinds;
  std::map<std::string, Process> processes;
  std::vector<Memory> memory;
  std::size_t events = 0;

 private:
  friend class EventBatch;
  /// A B event, or an E event if it has no kind.
  struct Edge {
    std::int64_t time;
    SpanKind* kind;
  };

  [[nodiscard]] SpanKind classify(std::string_view process, std::string_view category, std::string_view name,
                                  std::string_view collective) const;
  SpanKind& shared_kind(Hash key, const SpanKind& like);

  std::string step_;
  Strings span_patterns_;
  std::shared_ptr<const re2::RE2> collective_;
  std::shared_ptr<const re2::RE2> allreduce_;
  HashCache<SpanKind*> index_;
  std::map<Hash, std::vector<Edge>> edges_;
  std::size_t untimed_ = 0;
};

}  // namespace inferbudget
