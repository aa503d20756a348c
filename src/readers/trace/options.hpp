#pragma once

#include <string>

#include "base/text.hpp"

namespace inferbudget {

/// A budget file's `trace:`.
struct TraceOptions {
  /// A glob for the host span that is one step.
  std::string step = "ProfilerStep#*";
  /// RE2 patterns for kernel names, beside the built-in ones.
  Strings collectives;
  Strings allreduces;

  bool operator==(const TraceOptions&) const = default;
};

}  // namespace inferbudget
