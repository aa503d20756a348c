#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "formats/collector.hpp"
#include "formats/reading.hpp"
#include "formats/recognise.hpp"
#include "formats/tools/tools.hpp"
#include "input/stream.hpp"
#include "model/limits.hpp"

namespace inferbudget {

constexpr std::size_t kHead = std::size_t{64} * 1024;
/// Launchers' chatter can run this long before a tool's first line, and a document's settings before its records.
constexpr std::size_t kLongHead = 16 * limits::kMiB;

/// An artifact on its way to being a Run: what the readers of all kinds of file share.
struct OpenedFile {
  Stream stream;
  bool is_named;
  const Reading& reading;
  const Pacing& pacing;
  Planners& planners;
  bool must_be_data = true;
  Recogniser recogniser{reading.formats, stream.name()};
  std::shared_ptr<Source> source = std::make_shared<Source>(Source{stream.name()});

  /// Passes the file over, or fails with the reason if it must be data.
  [[nodiscard]] Run not_data(std::string_view reason) const;
  /// The collector for its records, once its format is known.
  [[nodiscard]] Collector start(const Mapping& mapping) const;
  Run finish(Collector& collector) const;
};

}  // namespace inferbudget
