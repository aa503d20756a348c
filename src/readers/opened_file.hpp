#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "collect/collector.hpp"
#include "io/stream.hpp"
#include "readers/reading.hpp"
#include "readers/recognise.hpp"

namespace inferbudget {

constexpr std::size_t kHead = std::size_t{64} * 1024;

/// For readers that make their records one at a time.
using Emit = std::function<void(const Record&)>;

/// An artifact on its way to being a Run: what the readers of all kinds of file share.
struct OpenedFile {
  Stream stream;
  bool is_named;
  const Reading& reading;
  Pacing pacing;
  /// For a reader that goes past the stream.
  Progress progress;
  bool must_be_data = true;
  Recogniser recogniser{reading.formats, stream.name()};
  std::shared_ptr<Source> source = std::make_shared<Source>(Source{stream.name()});
  /// Null until a format claims the file.
  const Mapping* mapping = nullptr;
  std::unique_ptr<Collector> collector;

  /// Passes the file over, or fails with the reason if it must be data.
  [[nodiscard]] Run not_data(std::string_view reason) const;
  /// Makes the collector, once the format is known. `has_tallies`: the records can show failures and NaN.
  Collector& start(bool has_tallies = true);
  /// Two ways to hand it records: on every thread, or on this one.
  [[nodiscard]] BatchMaker batches() const;
  void take_records(const std::function<void(const Emit&)>& read) const;
  [[nodiscard]] Run finish() const;
};

}  // namespace inferbudget
