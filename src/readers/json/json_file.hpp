#pragma once

#include "parse/json_scan.hpp"
#include "readers/opened_file.hpp"

namespace inferbudget {

/// The list at which a look ahead stops: a trace is known by it, and needs what follows only at the end.
constexpr std::string_view kTraceEvents = "traceEvents";

/// A file of JSON whose stream stands at the first bracket.
struct JsonFile {
  OpenedFile& file;
  bool is_array = false;
  /// Of the first object, which for an array is its first element.
  JsonOutline first;
};

/// Recognises and reads JSON of any layout, which starts after `banner` bytes.
Run read_json_file(OpenedFile& file, std::size_t banner);

}  // namespace inferbudget
