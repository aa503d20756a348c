#pragma once

#include <string_view>
#include <vector>

#include "input/record.hpp"

namespace inferbudget {

/// The elements of the array, or the members of the object, at a JSON pointer; none if it is something else.
std::vector<Json> elements_at(Json json, std::string_view pointer);
std::vector<simdjson::dom::key_value_pair> members_at(Json json, std::string_view pointer);
Value value_at(Json json, std::string_view pointer);
/// The string at a JSON pointer, or nothing.
std::string_view text_at(Json json, std::string_view pointer);

}  // namespace inferbudget
