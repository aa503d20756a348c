#pragma once

#include <nlohmann/json_fwd.hpp>

#include "parse/strict_json.hpp"

namespace inferbudget {

/// Text and token ids as one hash each, and other numbers while they fit. Null if there are too many outputs even so.
nlohmann::ordered_json outputs_json(const Series& series);

std::vector<Output> read_outputs(const StrictJson& series);

}  // namespace inferbudget
