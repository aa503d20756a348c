#include "formats/artifact.hpp"

#include <algorithm>

#include "formats/json_file.hpp"
#include "formats/pasted.hpp"
#include "formats/record_batch.hpp"
#include "input/log.hpp"
#include "input/table.hpp"
#include "model/error.hpp"

namespace inferbudget {
namespace {

Run read_table_file(OpenedFile& file, const Mapping* mapping) {
  const std::string_view head = file.stream.peek(4 * kHead);
  auto layout = sniff_table(head, mapping != nullptr ? mapping->columns : Strings());
  if (!layout)
    return file.not_data("no known format, and no rows with numbers; for a log, give a pattern under formats:");
  if (layout->columns.empty())
    return file.not_data("the table has no header; name its columns under formats:, with columns:");
  Record header;
  for (const std::string& column : layout->columns) header.add(column, Null{});
  header.end();
  header.line = 0;
  if (mapping == nullptr) mapping = file.recogniser.by_fields(header, head);
  Collector collector = file.start(mapping != nullptr ? *mapping : builtin_format("plain"));
  layout->decimal = collector.mapping().decimal.value_or(layout->decimal);
  layout->last_line_may_be_cut = collector.mapping().reader == "live-table";
  file.source->notes =
      read_table(file.stream, *layout, file.pacing, [&] { return std::make_unique<RecordBatch>(collector); });
  return file.finish(collector);
}

/// Searching a long head for every built-in format takes as long as reading 100 MB, so a shorter one goes first.
const Mapping* recognise_log(OpenedFile& file) {
  const auto searches = [](const Mapping& own) { return !own.contains.empty(); };
  const Mapping* const early = std::ranges::any_of(file.reading.formats, searches)
                                   ? nullptr
                                   : file.recogniser.by_text(file.stream.peek(limits::kMiB), false);
  return early != nullptr ? early : file.recogniser.by_text(file.stream.peek(kLongHead), false);
}

Run read_text(OpenedFile& file, const Mapping* mapping) {
  if (const TextReader reader = mapping != nullptr ? find_text_reader(mapping->reader) : nullptr) {
    Collector collector = file.start(*mapping);
    reader(file.stream, file.pacing, [&] { return std::make_unique<RecordBatch>(collector); });
    return file.finish(collector);
  }
  if (mapping == nullptr || mapping->pattern.empty()) return read_table_file(file, mapping);
  Collector collector = file.start(*mapping);
  const std::size_t others =
      read_log(file.stream, mapping->pattern, file.pacing, [&] { return std::make_unique<RecordBatch>(collector); });
  if (others > 0) file.source->notes.push_back(counted(others, "line") + " that no pattern matches");
  return file.finish(collector);
}

}  // namespace

Run read_artifact(Stream stream, bool is_named, const Reading& reading, const Pacing& pacing, Planners& planners) {
  OpenedFile file{as_first_written(std::move(stream)), is_named, reading, pacing, planners};
  const bool is_json_file = file.recogniser.has_extension({".json", ".jsonl", ".ndjson"});
  const bool is_table_file = file.recogniser.has_extension({".csv", ".tsv"});
  file.must_be_data = file.is_named || is_json_file || is_table_file;
  const std::string_view head = file.stream.peek(kHead);
  if (trim(head).empty() && head.size() < kHead) return file.not_data("the file is empty");
  if (contains(head.substr(0, 1024), std::string_view("\0", 1)))
    return file.not_data("this is not text, nor gzip or zstd of text");
  const Mapping* mapping = file.recogniser.by_text(head, true);
  const bool is_text = mapping != nullptr && (!mapping->pattern.empty() || !mapping->columns.empty());
  const auto json = is_text                                       ? std::nullopt
                    : trim(head).starts_with('[') && is_json_file ? head.find('[')
                                                                  : find_json(head);
  // A tool's log may print a line of JSON among its first.
  if (json && mapping == nullptr && !trim(head.substr(0, *json)).empty())
    mapping = file.recogniser.by_text(head, false);
  if (json && (mapping == nullptr || find_text_reader(mapping->reader) == nullptr)) return read_json_file(file, *json);
  if (is_json_file && mapping == nullptr && !sniff_table(head, {}))
    throw Error("{}:1: this is not JSON", file.stream.name());
  if (mapping == nullptr) mapping = is_table_file ? file.recogniser.by_text(head, false) : recognise_log(file);
  return mapping == nullptr && !file.must_be_data ? file.not_data("") : read_text(file, mapping);
}

}  // namespace inferbudget
