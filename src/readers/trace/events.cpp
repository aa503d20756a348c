// {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 1694128201424306.5, "dur": 7.6, "args": {}}
// Times are microseconds, as numbers or, from Ascend, as strings with more digits than a double holds. pid and tid may
// be strings too; tid and cat may be missing. Events come in any order.
#include <array>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "parse/record.hpp"
#include "readers/trace/timeline.hpp"

namespace inferbudget {
namespace {

/// Microseconds as written, in whole nanoseconds. The digits are read directly, since a double would lose the last.
std::optional<std::int64_t> nanoseconds(std::string_view text) {
  constexpr double kLatest = 4e15;  // Leaves room for a sum of two.
  static constexpr std::array<std::int64_t, 5> kWeights{1000, 100, 10, 1, 0};
  std::int64_t whole = 0;
  std::int64_t fraction = 0;
  std::size_t at = 0;
  for (; at < std::min<std::size_t>(text.size(), 17) && is_digit(text[at]); ++at) whole = whole * 10 + (text[at] - '0');
  if (at > 0 && at < text.size() && text[at] == '.') {
    const std::size_t point = at++;
    for (; at < text.size() && is_digit(text[at]); ++at)
      fraction += (text[at] - '0') * kWeights[std::min(at - point, kWeights.size()) - 1];
  }
  if (at > 0 && at == text.size() && whole < static_cast<std::int64_t>(kLatest))
    return whole * 1000 + (fraction + 5) / 10;
  const double number = parse_number(text).value_or(NAN);
  return std::abs(number) < kLatest ? std::optional(std::llround(number * 1000)) : std::nullopt;
}

struct Event {
  explicit Event(const Value& object) {
    for (const Value& member : object.members()) {
      const std::string_view key = member.key();
      if (key == "ph") phase = member.written();
      if (key == "name") name = member.written();
      if (key == "cat") category = member.written();
      if (key == "pid") process = member.written();
      if (key == "tid") thread = member.written();
      if (key == "ts") time = member.written();
      if (key == "dur") duration = member.written();
      if (key == "args") args = &member;
    }
  }

  [[nodiscard]] std::string_view argument(std::string_view key) const { return (*args)[key].written(); }

  std::string_view phase, name, category, process, thread, time, duration;
  const Value* args = &kAbsent;
};

}  // namespace

class EventBatch final : public Batch {
 public:
  explicit EventBatch(Timeline& timeline) : timeline_(timeline) {}

  void add(const Record& record) override {
    if (!record.whole.is_object()) throw Error("an event of the trace is not an object");
    const Event event(record.whole);
    const std::string_view phase = event.phase;
    const std::string_view name = event.name;
    ++events_;
    if (phase == "X") return add_span(event);
    if (phase == "B" || phase == "E") return add_edge(event, phase == "B");
    if (phase == "M" && (name == "process_name" || name == "process_labels")) {
      names_.push_back(
          {std::string(event.process), {std::string(event.argument("name")), std::string(event.argument("labels"))}});
    } else if (name == "[memory]") {
      const auto number = [&](std::string_view key) { return parse_number(event.argument(key)); };
      const auto time = nanoseconds(event.time);
      const auto bytes = number("Total Allocated");
      const double device = number("Device Id").value_or(0);
      if (time && bytes && number("Device Type").value_or(0) != 0)
        memory_.push_back({*time, std::isfinite(device) ? device : 0, *bytes});
    }
  }

  void commit(std::size_t /*first_line*/) override {
    for (Entry* entry : touched_) {
      SpanKind& mine = entry->kind;
      if (entry->shared == nullptr) entry->shared = &timeline_.shared_kind(entry->key, mine);
      SpanKind& shared = *entry->shared;
      shared.total += std::min(std::exchange(mine.total, 0), INT64_MAX - shared.total);
      shared.count += std::exchange(mine.count, 0);
      shared.longest = std::max(shared.longest, mine.longest);
      shared.intervals.insert(shared.intervals.end(), mine.intervals.begin(), mine.intervals.end());
      mine.intervals.clear();
      entry->is_touched = false;
    }
    for (const Edge& edge : edges_) {
      timeline_.edges_[edge.track].push_back({edge.time, edge.entry != nullptr ? edge.entry->shared : nullptr});
    }
    for (const auto& [id, named] : names_) {
      Timeline::Process& process = timeline_.processes[id];
      if (!named.name.empty()) process.name = named.name;
      if (!named.label.empty()) process.label = named.label;
    }
    timeline_.memory.insert(timeline_.memory.end(), memory_.begin(), memory_.end());
    timeline_.events += std::exchange(events_, 0);
    timeline_.untimed_ += std::exchange(untimed_, 0);
    touched_.clear();
    edges_.clear();
    names_.clear();
    memory_.clear();
    if (kinds_.size() > 50'000) kinds_.clear();
  }

 private:
  struct Entry {
    Hash key;
    SpanKind kind;
    SpanKind* shared = nullptr;
    bool is_touched = false;
  };
  struct Edge {
    Hash track;
    std::int64_t time;
    Entry* entry;
  };

  Entry& entry_for(const Event& event) {
    // A generic NCCL kernel says only in its arguments which collective it runs.
    const std::string_view name = event.name;
    const bool may_be_generic = event.category == "kernel" && name.substr(0, 32).contains("ccl");
    const std::string_view collective = may_be_generic ? event.argument("Collective name") : "";
    Hash key = hash_onto(hash_onto(hash_onto(0, name), event.process), event.category);
    if (!collective.empty()) key = hash_onto(key, collective);
    std::unique_ptr<Entry>& entry = kinds_[key];
    if (!entry)
      entry = std::make_unique<Entry>(Entry{key, timeline_.classify(event.process, event.category, name, collective)});
    if (!std::exchange(entry->is_touched, true)) touched_.push_back(entry.get());
    return *entry;
  }

  void add_span(const Event& event) {
    SpanKind& kind = entry_for(event).kind;
    const bool is_summed = (kind.role == SpanRole::other || kind.role == SpanRole::operation) && kind.patterns.empty();
    const auto begin = is_summed ? 0 : nanoseconds(event.time);
    const auto length = nanoseconds(event.duration);
    if (begin && length && *length >= 0) return kind.add({*begin, *begin + *length});
    if (!is_summed) throw Error("the span '{}' has no valid time or duration", shorten(event.name, 80));
    ++untimed_;
  }

  void add_edge(const Event& event, bool begins) {
    const auto time = nanoseconds(event.time);
    if (!time) throw Error("a begin or end event has no valid time");
    edges_.push_back(
        {hash_onto(hash_onto(0, event.process), event.thread), *time, begins ? &entry_for(event) : nullptr});
  }

  Timeline& timeline_;
  HashCache<std::unique_ptr<Entry>> kinds_;
  std::vector<Entry*> touched_;
  std::vector<Edge> edges_;
  std::vector<std::pair<std::string, Timeline::Process>> names_;
  std::vector<Timeline::Memory> memory_;

  std::size_t events_ = 0;
  std::size_t untimed_ = 0;
};

std::unique_ptr<Batch> Timeline::batch() { return std::make_unique<EventBatch>(*this); }

}  // namespace inferbudget
