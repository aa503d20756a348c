#include "readers/json/json_file.hpp"

#include <algorithm>

#include "parse/json_stream.hpp"
#include "readers/readers.hpp"

namespace inferbudget {
namespace {

JsonOutline outline_first(OpenedFile& file, bool is_array, JsonParser& parser) {
  Stream ahead = file.stream.look_ahead();
  if (is_array) ahead.skip(std::min(ahead.peek(kHead).find_first_not_of(" \t\r\n", 1), kHead));
  if (ahead.peek(1) != "{") return {};
  return outline_json(std::move(ahead), parser, std::max(file.pacing.piece_bytes, 64UZ), kTraceEvents);
}

/// Whether the long lists of an outline hold records, and nothing looks into them from outside.
bool can_stream(const JsonOutline& outline, const Collector& collector) {
  const Row fields = outline.object.members();
  const std::vector<RecordList> lists = record_lists(outline.object, collector.mapping);
  const Binder binder(fields);
  static_cast<void>(Plan(collector.mapping, collector.groupings, binder));
  return std::ranges::all_of(outline.long_lists, [&](const JsonOutline::LongList& list) {
    const auto found = std::ranges::find(lists, list.member, [](const RecordList& one) { return one.records.field; });
    return found != lists.end() && found->is_flat && reader_of(collector.mapping).reshape == nullptr &&
           !binder.was_bound(list.member);
  });
}

/// A file's only document. Its outline is known whole before any record is read, so its size changes nothing.
void read_lone(OpenedFile& file, const JsonOutline& outline, JsonParser& parser) {
  DocumentBatch batch(*file.collector, DocumentBatch::Standing::lone);
  if (!can_stream(outline, *file.collector)) {
    const Place place{file.source->path, file.stream.line()};
    batch.add({parser.parse(file.stream.rest(), place)});
    return batch.commit(0);
  }
  std::size_t offset = 0;
  auto next = outline.long_lists.begin();
  batch.add_document(outline.object, [&](const RecordList& list) {
    if (next == outline.long_lists.end() || next->member != list.records.field) return false;
    batch.commit(0);
    file.stream.skip(next->begin - std::exchange(offset, next->end));
    Stream part = file.stream.part(next->end - next->begin, next->line);
    read_json(part, JsonLayout::member, file.pacing,
              [&] { return element_batch(*file.collector, outline.object, list.label); });
    ++next;
    return true;
  });
  batch.commit(0);
}

}  // namespace

Run read_json_file(OpenedFile& file, std::size_t banner) {
  const bool has_banner = !trim(file.stream.peek(banner)).empty();
  file.stream.skip(banner);
  JsonParser parser;
  JsonFile json{file, file.stream.peek(1) == "["};
  json.first = outline_first(file, json.is_array, parser);
  for (const Reader& reader : all_readers()) {
    if (reader.has_no_format && !json.is_array && reader.has_shape(json.first.object)) return reader.read_json(json);
  }
  file.mapping = file.recogniser.by_fields(json.first.object, file.stream.peek(limits::kMiB), true);
  if (has_banner && file.mapping == nullptr && !file.must_be_data) return file.not_data("");
  if (has_banner) file.source->notes.emplace_back("the text above the JSON");
  if (const auto read = file.mapping != nullptr ? reader_of(*file.mapping).read_json : nullptr) return read(json);

  Collector& collector = file.start();
  const auto batches = [&] { return std::make_unique<DocumentBatch>(collector, DocumentBatch::Standing::one_of_many); };
  if (json.is_array) {
    if (!read_json(file.stream, JsonLayout::arrays, file.pacing, batches).is_closed)
      throw Error(Place{file.source->path}, "the array is cut short: its ']' is missing");
  } else if (json.first.is_alone) {
    read_lone(file, json.first, parser);
  } else {
    read_json(file.stream, JsonLayout::objects, file.pacing, batches);
  }
  return file.finish();
}

}  // namespace inferbudget
