#pragma once

#include <span>
#include <string_view>

#include "readers/json/documents.hpp"
#include "readers/json/json_file.hpp"

namespace inferbudget {

/// Code for what a mapping cannot say. A format names it as its `reader`, and it sets only the members that it needs.
struct Reader {
  std::string_view name;

  /// For a binary file, by its first bytes, before anything takes them for text. `read` then gets those bytes.
  bool (*has_signature)(std::string_view head) = nullptr;
  /// For JSON that `match` cannot describe, by its first object.
  bool (*has_shape)(const Value& first) = nullptr;
  /// The file holds no records of its own, so no format may claim it.
  bool has_no_format = false;

  /// Reads a whole file that is not JSON.
  Run (*read)(OpenedFile& file) = nullptr;
  /// Reads a whole file that is JSON.
  Run (*read_json)(JsonFile& json) = nullptr;
  /// Prepares each JSON document for the mapping engine.
  Reshaper reshape = nullptr;
};

std::span<const Reader> all_readers();
/// For a format without a reader, one with nothing set.
const Reader& reader_of(const Mapping& mapping);

}  // namespace inferbudget
