// {"timestamp": "2026-01-17T12:47:54.179Z", "type": "TaskStateExited", "step": "SAMPLE", "duration_us": 0, ...}
// Much of the time before the first token lies in no event, so times come from timestamps and not from durations.
#include <cmath>
#include <ctime>

#include "base/error.hpp"
#include "readers/tools/tools.hpp"

namespace inferbudget {
namespace {

/// Milliseconds since 1970. A trace has one time zone, so that is left out.
double milliseconds(const Value& event) {
  const std::string text(event["timestamp"].text());
  std::tm time{};
  const char* const rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (rest == nullptr) throw Error("an event's timestamp is not in the form 2026-01-17T12:47:54.179Z");
  const std::string_view fraction = rest;
  const double part = parse_number(fraction.substr(0, fraction.find_first_not_of(".0123456789"))).value_or(0);
  return static_cast<double>(timegm(&time)) * 1e3 + std::round(part * 1e6) / 1e3;
}

}  // namespace

void reshape_aprender(Reshaping& trace) {
  const Row events = trace.json["events"].elements();
  std::vector<double>& tokens = trace.lists.emplace_back();
  for (const Value& event : events) {
    if (event["type"].text() == "TaskStateExited" && event["step"].text() == "SAMPLE") {
      tokens.push_back(milliseconds(event) - milliseconds(events.front()));
    }
  }
  if (tokens.empty()) return;
  trace.document.set("token_times_ms", std::span<const double>(tokens));
  trace.document.set("ttft_ms", tokens.front());
  if (tokens.size() < 2) return;
  trace.document.set("tpot_ms", (tokens.back() - tokens.front()) / static_cast<double>(tokens.size() - 1));
  trace.document.set("e2e_ms", tokens.back());
}

}  // namespace inferbudget
