#include "formats/strict_json.hpp"

#include "model/error.hpp"

namespace inferbudget {

using simdjson::dom::array;

StrictJson::StrictJson(Json json, const std::string& file) : file_(&file) {
  if (json.get(object_) != simdjson::SUCCESS) throw Error("{}: damaged: expected an object", file);
}

void StrictJson::fail(std::string_view key) const {
  throw Error("{}: damaged: '{}' is not as written", *file_, shorten(key, 60));
}

template <typename Type>
Type StrictJson::as(Json json, std::string_view key) const {
  Type value{};
  if (json.get(value) != simdjson::SUCCESS) fail(key);
  return value;
}

template <typename Type>
std::optional<Type> StrictJson::get(std::string_view key) const {
  Json member;
  if (object_[key].get(member) != simdjson::SUCCESS || member.is_null()) return std::nullopt;
  return as<Type>(member, key);
}

template <typename Type, typename Item>
std::vector<Item> StrictJson::list(std::string_view key) const {
  std::vector<Item> items;
  if (const auto elements = get<array>(key)) {
    for (const Json element : *elements) items.emplace_back(as<Type>(element, key));
  }
  return items;
}

std::string StrictJson::text(std::string_view key) const {
  return std::string(get<std::string_view>(key).value_or(""));
}
bool StrictJson::flag(std::string_view key) const { return get<bool>(key).value_or(false); }
std::optional<double> StrictJson::number(std::string_view key) const { return get<double>(key); }
std::size_t StrictJson::count(std::string_view key) const { return get<std::uint64_t>(key).value_or(0); }
Strings StrictJson::texts(std::string_view key) const { return list<std::string_view, std::string>(key); }
std::vector<double> StrictJson::numbers(std::string_view key) const { return list<double, double>(key); }

Labels StrictJson::labels(std::string_view key) const {
  Labels labels;
  if (const auto members = get<simdjson::dom::object>(key)) {
    for (const auto [name, value] : *members) labels.emplace(name, as<std::string_view>(value, key));
  }
  return labels;
}

std::vector<Part> StrictJson::parts(std::string_view key) const {
  std::vector<Part> parts;
  if (const auto members = get<simdjson::dom::object>(key)) {
    for (const auto [name, value] : *members) parts.push_back({std::string(name), as<double>(value, key)});
  }
  return parts;
}

std::optional<StrictJson> StrictJson::object(std::string_view key) const {
  if (!get<simdjson::dom::object>(key)) return std::nullopt;
  return StrictJson(object_[key].value(), *file_);
}

std::vector<StrictJson> StrictJson::objects(std::string_view key) const {
  std::vector<StrictJson> objects;
  if (const auto elements = get<array>(key)) {
    for (const Json element : *elements) objects.emplace_back(element, *file_);
  }
  return objects;
}

Strings StrictJson::keys() const {
  Strings keys;
  for (const auto member : object_) keys.emplace_back(member.key);
  return keys;
}

}  // namespace inferbudget
