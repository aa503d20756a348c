#include "input/json_pointer.hpp"

namespace inferbudget {

std::vector<Json> elements_at(Json json, std::string_view pointer) {
  std::vector<Json> elements;
  simdjson::dom::array array;
  if (json.at_pointer(pointer).get(array) != simdjson::SUCCESS) return elements;
  for (const Json element : array) elements.push_back(element);
  return elements;
}

std::vector<simdjson::dom::key_value_pair> members_at(Json json, std::string_view pointer) {
  std::vector<simdjson::dom::key_value_pair> members;
  simdjson::dom::object object;
  if (json.at_pointer(pointer).get(object) != simdjson::SUCCESS) return members;
  for (const auto member : object) members.push_back(member);
  return members;
}

Value value_at(Json json, std::string_view pointer) {
  Json found;
  return json.at_pointer(pointer).get(found) == simdjson::SUCCESS ? value_of(found) : Value();
}

std::string_view text_at(Json json, std::string_view pointer) {
  std::string_view text;
  return json.at_pointer(pointer).get(text) == simdjson::SUCCESS ? text : std::string_view();
}

}  // namespace inferbudget
