#include "readers/trace/trace_file.hpp"

#include "parse/json_stream.hpp"
#include "readers/trace/steps.hpp"

namespace inferbudget {
namespace {

/// Reads the events of a document, and returns the document without them.
Value read_events_within(JsonFile& json, const BatchMaker& batches, JsonParser& parser) {
  Stream& stream = json.file.stream;
  stream.skip(json.first.stop_offset);
  const JsonEnding ending = read_json(stream, JsonLayout::member, json.file.pacing, batches);
  if (!ending.is_closed) throw Error(Place{stream.name()}, "the file is cut short inside '{}'", kTraceEvents);
  try {
    return parser.parse(json.first.before_stop + "[]" + ending.tail, {});
  } catch (const Error&) {
    throw Error(Place{stream.name(), ending.line}, "what follows '{}' is cut short or is not valid JSON", kTraceEvents);
  }
}

}  // namespace

bool is_trace(const Value& first) {
  const auto has = [&](std::string_view key) { return first[key].key() == key; };
  return has(kTraceEvents) || (has("ph") && (has("ts") || has("pid")));
}

Run read_trace(JsonFile& json) {
  OpenedFile& file = json.file;
  // A trace's events are not searched for NaN, so it has no evidence either way.
  const std::vector<Query>& queries = file.start(false).queries;
  const TraceOptions& options = file.reading.trace;
  if (options != TraceOptions())
    file.source->definitions +=
        fingerprint(options.step + "\n" + join(options.collectives) + "\n" + join(options.allreduces));
  Timeline timeline(options, span_patterns(queries));
  const auto batches = [&] { return timeline.batch(); };
  JsonParser parser;
  Value envelope;
  if (!json.is_array && !json.first.before_stop.empty()) {
    envelope = read_events_within(json, batches, parser);
  } else if (!json.is_array) {
    read_json(file.stream, JsonLayout::objects, file.pacing, batches);
  } else if (!read_json(file.stream, JsonLayout::arrays, file.pacing, batches).is_closed && is_ascend(timeline)) {
    // The trace format lets a writer leave the bracket out, but this writer never does.
    throw Error(Place{file.source->path}, "the trace is cut short: its ']' is missing");
  }
  file.source->notes.append_range(timeline.finish());
  file.take_records([&](const Emit& emit) { measure_steps(timeline, envelope, queries, emit, *file.source); });
  Run run = file.finish();
  file.source->records = timeline.events;
  return run;
}

}  // namespace inferbudget
