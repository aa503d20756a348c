#pragma once

#include "readers/opened_file.hpp"

namespace inferbudget {

Run read_table_file(OpenedFile& file);
/// A table whose writer may have been killed in the middle of a line.
Run read_live_table(OpenedFile& file);
Run read_log_file(OpenedFile& file);

/// For a tool's reader that goes through the text on one thread.
template <void (*Read)(Stream&, const Emit&)>
Run read_with(OpenedFile& file) {
  file.start();
  file.take_records([&](const Emit& emit) { Read(file.stream, emit); });
  return file.finish();
}

}  // namespace inferbudget
