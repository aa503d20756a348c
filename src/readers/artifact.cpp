#include "readers/artifact.hpp"

#include <algorithm>

#include "io/decode.hpp"
#include "io/pasted.hpp"
#include "parse/table.hpp"
#include "readers/readers.hpp"
#include "readers/text/text_file.hpp"

namespace inferbudget {
namespace {

/// Searching a long head for every built-in format takes as long as reading 100 MB, so a shorter one goes first.
const Mapping* recognise_log(OpenedFile& file) {
  // Launchers' chatter can run this long before a tool's first line.
  constexpr std::size_t kLongHead = 16 * limits::kMiB;
  const auto searches = [](const Mapping& own) { return !own.contains.empty(); };
  const Mapping* const early = std::ranges::any_of(file.reading.formats, searches)
                                   ? nullptr
                                   : file.recogniser.by_text(file.stream.peek(limits::kMiB), false);
  return early != nullptr ? early : file.recogniser.by_text(file.stream.peek(kLongHead), false);
}

Run read_text(OpenedFile& file, bool is_json_file, bool is_table_file) {
  const std::string_view head = file.stream.peek(kHead);
  if (trim(head).empty() && head.size() < kHead) return file.not_data("the file is empty");
  if (head.substr(0, 1024).contains('\0'))
    return file.not_data("this is not text, nor gzip or zstd of text, nor a sound tensor file");
  const Mapping*& mapping = file.mapping;
  mapping = file.recogniser.by_text(head, true);
  const bool is_text = mapping != nullptr && (!mapping->pattern.empty() || !mapping->columns.empty());
  const auto json = is_text                                       ? std::nullopt
                    : trim(head).starts_with('[') && is_json_file ? head.find('[')
                                                                  : find_json(head);
  // A tool's log may print a line of JSON among its first.
  if (json && mapping == nullptr && !trim(head.substr(0, *json)).empty())
    mapping = file.recogniser.by_text(head, false);
  if (json && (mapping == nullptr || reader_of(*mapping).read == nullptr)) return read_json_file(file, *json);
  if (is_json_file && mapping == nullptr && !sniff_table(head, {}))
    throw Error(Place{file.source->path, 1}, "this is not JSON");
  if (mapping == nullptr) mapping = is_table_file ? file.recogniser.by_text(head, false) : recognise_log(file);
  if (mapping == nullptr) return file.must_be_data ? read_table_file(file) : file.not_data("");
  if (const auto read = reader_of(*mapping).read) return read(file);
  return mapping->pattern.empty() ? read_table_file(file) : read_log_file(file);
}

}  // namespace

Run read_artifact(Stream bytes, bool is_named, const Reading& reading, const Pacing& pacing, const Progress& progress) {
  OpenedFile file{std::move(bytes), is_named, reading, pacing, progress};
  const bool is_json_file = file.recogniser.has_extension({".json", ".jsonl", ".ndjson"});
  const bool is_table_file = file.recogniser.has_extension({".csv", ".tsv"});
  file.must_be_data = is_named || is_json_file || is_table_file ||
                      file.recogniser.has_extension({".safetensors", ".npy", ".npz", ".gguf"});
  for (const Reader& reader : all_readers()) {
    if (reader.has_signature != nullptr && reader.has_signature(file.stream.peek(512))) return reader.read(file);
  }
  file.stream = as_first_written(as_text(std::move(file.stream)));
  // Every core waits for the one that decodes, so that one should seldom stop to hand a piece over.
  if (file.stream.is_decoded) file.pacing.piece_bytes *= 4;
  return read_text(file, is_json_file, is_table_file);
}

}  // namespace inferbudget
