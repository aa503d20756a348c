#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "io/pipeline.hpp"
#include "mapping/mapping.hpp"
#include "model/series.hpp"
#include "readers/trace/options.hpp"

namespace inferbudget {

/// What to read from artifacts, and how.
struct Reading {
  std::vector<Query> queries;
  /// A team's own formats, which are asked before the built-in ones.
  std::vector<Mapping> formats;
  TraceOptions trace;
  /// Also every metric and stage that a file has, for budgets yet to be written.
  bool everything = false;
  /// Also take a census of the records' fields.
  bool survey = false;
  Pacing pacing;
  /// Told the bytes read so far and in all, from any thread.
  std::function<void(std::size_t done, std::size_t total)> progress;
};

/// Reads files, folders and snapshots as one run. A broken file becomes one of the run's problems.
Run read_run(const Strings& paths, const Reading& reading);

}  // namespace inferbudget
