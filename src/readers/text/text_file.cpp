#include "readers/text/text_file.hpp"

#include "parse/log.hpp"
#include "parse/table.hpp"

namespace inferbudget {
namespace {

Run read_rows(OpenedFile& file, bool last_line_may_be_cut) {
  const std::string_view head = file.stream.peek(4 * kHead);
  auto layout = sniff_table(head, file.mapping != nullptr ? file.mapping->columns : Strings());
  if (!layout)
    return file.not_data("no known format, and no rows with numbers; for a log, give a pattern under formats:");
  if (layout->columns.empty())
    return file.not_data("the table has no header; name its columns under formats:, with columns:");
  Fields header;
  for (const std::string& column : layout->columns) header.add(column, {Value::Type::cell, ""});
  if (file.mapping == nullptr) file.mapping = file.recogniser.by_fields(header.record().whole, head, false);
  if (const auto decimal = file.start().mapping.decimal) std::ranges::fill(layout->decimals, *decimal);
  layout->last_line_may_be_cut = last_line_may_be_cut;
  file.source->notes = read_table(file.stream, *layout, file.pacing, file.batches());
  return file.finish();
}

}  // namespace

Run read_table_file(OpenedFile& file) { return read_rows(file, false); }
Run read_live_table(OpenedFile& file) { return read_rows(file, true); }

Run read_log_file(OpenedFile& file) {
  const Strings& patterns = file.start().mapping.pattern;
  const std::size_t others = read_log(file.stream, patterns, file.pacing, file.batches());
  if (others > 0) file.source->notes.push_back(counted(others, "line") + " that no pattern matches");
  return file.finish();
}

}  // namespace inferbudget
