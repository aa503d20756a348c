#include "formats/json_file.hpp"

#include <algorithm>

#include "formats/documents.hpp"
#include "formats/snapshot.hpp"
#include "formats/trace/steps.hpp"
#include "input/json_stream.hpp"
#include "input/json_text.hpp"
#include "model/error.hpp"

namespace inferbudget {
namespace {

constexpr std::string_view kTraceEvents = "traceEvents";

class JsonFile {
 public:
  explicit JsonFile(OpenedFile& file) : file_(file) {}

  Run read(std::size_t banner) {
    const bool has_banner = !trim(file_.stream.peek(banner)).empty();
    file_.stream.skip(banner);
    const bool is_array = file_.stream.peek(1) == "[";
    if (is_array) file_.stream.skip(1);
    const JsonOutline outline = outline_first();
    if (is_one_of(kSnapshotKey, first_.keys())) return read_snapshot(file_.stream.rest(), file_.source->path, true);
    if (is_one_of("schema", first_.keys()) && is_one_of("verdict", first_.keys()) &&
        is_one_of("checks", first_.keys())) {
      file_.must_be_data = file_.is_named;
      return file_.not_data("this is a report, not a run; `inferbudget snapshot` makes a file that stands in for one");
    }
    if (has_banner && mapping_ == nullptr && !file_.must_be_data) return file_.not_data("");
    if (has_banner) file_.source->notes.emplace_back("the text above the JSON");
    Collector collector = file_.start(mapping_ != nullptr ? *mapping_ : builtin_format("plain"));
    if (collector.mapping().reader == "trace") return read_trace(collector, outline, is_array);

    using Role = DocumentBatch::Role;
    const auto batches = [&](Role role, std::optional<Json> envelope = {}) {
      return [&, role, envelope] {
        return std::make_unique<DocumentBatch>(collector, role, envelope,
                                               envelope ? std::string_view(outline.open_key) : "");
      };
    };
    const Mapping& mapping = collector.mapping();
    const bool names_open_key =
        mapping.records == kAutoRecords || replace_all(mapping.records, "[*]", "") == outline.open_key;
    if (is_array) {
      if (!read_array(batches(Role::one_of_many)))
        throw Error("{}: the array is cut short: its ']' is missing", file_.stream.name());
    } else if (!outline.open_key.empty() && names_open_key && mapping.reader.empty() && !mapping.uses_document) {
      DocumentBatch batch(collector, Role::lone);
      batch.add_document(read_member(outline, batches(Role::element, sample_)), true);
      batch.commit(0);
    } else {
      const bool is_lone =
          outline.length == 0 || trim(file_.stream.peek(outline.length + 4096).substr(outline.length)).empty();
      read_json(file_.stream, JsonLayout::sequence, file_.pacing, batches(is_lone ? Role::lone : Role::one_of_many));
    }
    return file_.finish(collector);
  }

 private:
  /// The first document, or the first element if the file is an array: as much of it as recognising it takes.
  JsonOutline outline_first() {
    for (std::size_t size = kHead;; size *= 4) {
      const std::string_view head = file_.stream.peek(size);
      JsonOutline outline = outline_json(head, kTraceEvents);
      if (head.size() < size && outline.open_key != kTraceEvents) outline.open_key.clear();
      if (outline.sample.empty() || !trim(head).starts_with('{')) outline.sample = "{}";
      sample_ = parser_.parse(outline.sample, file_.stream.name(), file_.stream.line());
      first_.begin(sample_);
      first_.end();
      mapping_ = file_.recogniser.by_fields(first_, head);
      // A format's telling fields may lie beyond a list that is merely long, such as a trace's devices, or
      // late in a large element.
      const bool is_plain_to_see =
          outline.length > 0 || outline.open_key == kTraceEvents || is_one_of(kSnapshotKey, first_.keys());
      const bool is_settled = is_plain_to_see || (mapping_ != nullptr && size >= limits::kMiB) ||
                              (!outline.open_key.empty() && outline.has_whole_element && size > 2 * limits::kMiB);
      if (is_settled || head.size() < size || size >= kLongHead) return outline;
    }
  }

  /// Reads the elements of a top-level array, and of any appended after it. False if the last is not closed.
  bool read_array(const BatchMaker<JsonItem>& batches) {
    while (true) {
      const JsonEnding ending = read_json(file_.stream, JsonLayout::elements, file_.pacing, batches);
      const std::string_view tail = trim(ending.tail);
      if (tail.empty()) return ending.closed;
      if (tail[0] != '[') throw Error("{}:{}: text follows the end of the array", file_.source->path, ending.line);
      file_.stream = Stream::of_text(file_.source->path, std::string(ending.line - 1, '\n') + ending.tail);
      file_.stream.skip(ending.line + ending.tail.find('['));
    }
  }

  /// Reads the elements of the document's open member, and returns the document without them.
  Json read_member(const JsonOutline& outline, const BatchMaker<JsonItem>& batches) {
    const std::string before(file_.stream.peek(outline.open_offset + 1));
    file_.stream.skip(before.size());
    const JsonEnding ending = read_json(file_.stream, JsonLayout::elements, file_.pacing, batches);
    if (!ending.closed) throw Error("{}: the file is cut short inside '{}'", file_.source->path, outline.open_key);
    try {
      return parser_.parse(before + "]" + ending.tail, file_.source->path, 1);
    } catch (const Error&) {
      throw Error("{}:{}: what follows '{}' is cut short or is not valid JSON", file_.source->path, ending.line,
                  outline.open_key);
    }
  }

  Run read_trace(Collector& collector, const JsonOutline& outline, bool is_array) {
    Timeline timeline(file_.reading.trace, span_patterns(collector.queries()));
    const auto batches = [&] { return timeline.batch(); };
    std::optional<Json> envelope;
    if (outline.open_key == kTraceEvents && !is_array) {
      envelope = read_member(outline, batches);
    } else if (!is_array) {
      read_json(file_.stream, JsonLayout::sequence, file_.pacing, batches);
    } else if (!read_array(batches) && is_ascend(timeline)) {
      // The trace format lets a writer leave the bracket out, but this writer never does.
      throw Error("{}: the trace is cut short: its ']' is missing", file_.source->path);
    }
    std::ranges::copy(timeline.finish(), std::back_inserter(file_.source->notes));
    RecordBatch steps(collector);
    emit_into(steps,
              [&](const Emit& emit) { measure_steps(timeline, envelope, collector.queries(), emit, *file_.source); });
    Run run = file_.finish(collector);
    file_.source->records = timeline.events;
    return run;
  }

  OpenedFile& file_;
  JsonParser parser_;
  Json sample_;
  Record first_;
  const Mapping* mapping_ = nullptr;
};

}  // namespace

Run read_json_file(OpenedFile& file, std::size_t banner) { return JsonFile(file).read(banner); }

}  // namespace inferbudget
