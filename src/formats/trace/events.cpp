// {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 1694128201424306.5, "dur": 7.6, "args": {}}
// Times are microseconds, as numbers or, from Ascend, as strings with more digits than a double holds. pid and tid may
// be strings too; tid and cat may be missing. Events come in any order.
#include <array>
#include <bit>
#include <cmath>

#include "formats/trace/timeline.hpp"
#include "formats/value.hpp"
#include "input/json_pointer.hpp"
#include "model/error.hpp"

namespace inferbudget {
namespace {

using Role = SpanKind::Role;

/// Leaves room for a sum of two in nanoseconds.
constexpr double kLatestMicrosecond = 4e15;

std::optional<std::int64_t> nanoseconds(double microseconds) {
  if (!(std::abs(microseconds) < kLatestMicrosecond)) return std::nullopt;
  const auto whole = static_cast<std::int64_t>(microseconds);
  return whole * 1000 + std::llrint((microseconds - static_cast<double>(whole)) * 1000);
}

std::optional<std::int64_t> nanoseconds(const std::optional<Json>& json) {
  double number = 0;
  std::string_view text;
  if (!json) return std::nullopt;
  if (json->get(number) == simdjson::SUCCESS) return nanoseconds(number);
  if (json->get(text) != simdjson::SUCCESS) return std::nullopt;
  const std::size_t point = std::min(text.find('.'), text.size());
  const auto whole = parse_number(text.substr(0, point));
  const auto fraction = point + 1 < text.size() ? parse_number(text.substr(point)) : 0;
  if (!whole || !fraction || *fraction >= 1 || text[0] == '-') return nanoseconds(parse_number(text).value_or(NAN));
  const auto start = nanoseconds(*whole);
  return start ? std::optional(*start + std::llrint(*fraction * 1000)) : std::nullopt;
}

struct Event {
  char phase = ' ';
  std::string_view name;
  std::string_view category;
  std::optional<Json> process, thread, time, duration, args;

  explicit Event(simdjson::dom::object object) {
    const auto text = [](Json json) {
      return json.is_string() ? json.get_string().value_unsafe() : std::string_view();
    };
    for (const auto [key, value] : object) {
      if (key == "ph") {
        phase = text(value).empty() ? ' ' : text(value)[0];
        if (phase == 's' || phase == 'f') return;  // Flow events are many, and say nothing here.
      } else if (key == "name") {
        name = text(value);
      } else if (key == "cat") {
        category = text(value);
      } else if (key == "pid") {
        process = value;
      } else if (key == "tid") {
        thread = value;
      } else if (key == "ts") {
        time = value;
      } else if (key == "dur") {
        duration = value;
      } else if (key == "args") {
        args = value;
      }
    }
  }
};

std::string id_of(const std::optional<Json>& id) { return id ? label_of(value_of(*id), Decimal::point) : ""; }

}  // namespace

class EventBatch final : public Batch<Json> {
 public:
  explicit EventBatch(Timeline& timeline) : timeline_(timeline) {}

  void add(const Json& json) override {
    simdjson::dom::object object;
    if (json.get(object) != simdjson::SUCCESS) throw Error("an event of the trace is not an object");
    const Event event(object);
    ++events_;
    if (event.phase == 'X') return add_span(event);
    if (event.phase == 'B' || event.phase == 'E') return add_edge(event);
    if (!event.args) return;
    if (event.phase == 'M' && (event.name == "process_name" || event.name == "process_labels")) {
      names_.push_back({id_of(event.process),
                        {std::string(text_at(*event.args, "/name")), std::string(text_at(*event.args, "/labels"))}});
    } else if (event.name == "[memory]") {
      const auto time = nanoseconds(event.time);
      const auto bytes = number_in(value_at(*event.args, "/Total Allocated"));
      const bool on_device = is_set(value_at(*event.args, "/Device Type"));
      const double device = number_in(value_at(*event.args, "/Device Id")).value_or(0);
      if (time && bytes && on_device) memory_.push_back({*time, std::isfinite(device) ? device : 0, *bytes});
    }
  }

  void commit(std::size_t /*first_line*/) override {
    for (Entry* entry : touched_) {
      SpanKind& mine = entry->second.kind;
      if (entry->second.shared == nullptr) entry->second.shared = &timeline_.shared_kind(entry->first, mine);
      SpanKind& shared = *entry->second.shared;
      shared.total += std::min(std::exchange(mine.total, 0), INT64_MAX - shared.total);
      shared.count += std::exchange(mine.count, 0);
      shared.longest = std::max(shared.longest, mine.longest);
      shared.intervals.insert(shared.intervals.end(), mine.intervals.begin(), mine.intervals.end());
      mine.intervals.clear();
      entry->second.is_touched = false;
    }
    for (const Edge& edge : edges_) {
      timeline_.edges_[edge.track].push_back({edge.time, edge.entry != nullptr ? edge.entry->second.shared : nullptr});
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
  struct Local {
    SpanKind kind;
    SpanKind* shared = nullptr;
    bool is_touched = false;
  };
  using Entry = std::pair<const std::string, Local>;
  struct Edge {
    std::string track;
    std::int64_t time;
    Entry* entry;
  };

  Entry& entry_for(const Event& event) {
    // A generic NCCL kernel says only in its arguments which collective it runs.
    const bool may_be_generic = event.args && event.name.size() > 4 && event.name.substr(1, 3) == "ccl";
    const std::string_view collective = may_be_generic ? text_at(*event.args, "/Collective name") : "";
    double process = 0;
    const bool is_numbered = event.process && event.process->get(process) == simdjson::SUCCESS;
    key_.assign(std::bit_cast<std::array<char, sizeof process>>(process).data(), sizeof process);
    if (!is_numbered) key_.append(id_of(event.process));
    key_.append(event.category).append(collective).append(1, '\0').append(event.name);
    const auto [found, added] = kinds_.try_emplace(key_);
    if (added) found->second.kind = timeline_.classify(id_of(event.process), event.category, event.name, collective);
    if (!std::exchange(found->second.is_touched, true)) touched_.push_back(&*found);
    return *found;
  }

  void add_span(const Event& event) {
    SpanKind& kind = entry_for(event).second.kind;
    const bool is_summed = (kind.role == Role::other || kind.role == Role::operation) && kind.patterns.empty();
    const auto begin = is_summed ? 0 : nanoseconds(event.time);
    const auto length = nanoseconds(event.duration);
    if (begin && length && *length >= 0) return kind.add({*begin, *begin + *length});
    if (!is_summed) throw Error("the span '{}' has no valid time or duration", shorten(event.name, 80));
    ++untimed_;
  }

  void add_edge(const Event& event) {
    const auto time = nanoseconds(event.time);
    if (!time) throw Error("a begin or end event has no valid time");
    edges_.push_back(
        {id_of(event.process) + " " + id_of(event.thread), *time, event.phase == 'B' ? &entry_for(event) : nullptr});
  }

  Timeline& timeline_;
  std::unordered_map<std::string, Local> kinds_;
  std::vector<Entry*> touched_;
  std::vector<Edge> edges_;
  std::vector<std::pair<std::string, Timeline::Process>> names_;
  std::vector<Timeline::Memory> memory_;
  std::string key_;
  std::size_t events_ = 0;
  std::size_t untimed_ = 0;
};

std::unique_ptr<Batch<Json>> Timeline::batch() { return std::make_unique<EventBatch>(*this); }

}  // namespace inferbudget
