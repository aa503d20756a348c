#pragma once

#include <string>
#include <string_view>

#include "model/series.hpp"

namespace inferbudget {

/// The first key of a snapshot. Its value is the format's version; docs/history.md describes the format.
constexpr std::string_view kSnapshotKey = "inferbudget_snapshot";

std::string write_snapshot(const Run& run);

/// With `under_own_path`, the artifacts' paths get `file` in front, so that equal paths on two nodes stay apart.
Run read_snapshot(std::string text, const std::string& file, bool under_own_path);

}  // namespace inferbudget
