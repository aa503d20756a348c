#include "parse/strict_json.hpp"

#include <charconv>
#include <ranges>

namespace inferbudget {

using Type = Value::Type;

StrictJson::StrictJson(const Value& json, const std::string& file) : object_(json), file_(&file) {
  if (!json.is_object()) throw Error(Place{file}, "damaged: expected an object");
}

void StrictJson::fail(std::string_view key) const {
  throw Error(Place{*file_}, "damaged: '{}' is not as written", shorten(key, 60));
}

const Value& StrictJson::get(std::string_view key, Type type) const {
  const auto found = std::ranges::find(object_.members(), key, &Value::key);
  if (found == object_.members().end() || found->is_null_or_absent()) return kAbsent;
  if (found->type() != type) fail(key);
  return *found;
}

std::span<const Value> StrictJson::children(std::string_view key, Type container, Type type) const {
  const auto all = get(key, container).children();
  if (std::ranges::any_of(all, [&](const Value& child) { return child.type() != type; })) fail(key);
  return all;
}

std::string StrictJson::text(std::string_view key) const { return std::string(get(key, Type::string).text()); }
bool StrictJson::flag(std::string_view key) const { return get(key, Type::boolean).is_set(); }
std::optional<double> StrictJson::number(std::string_view key) const { return get(key, Type::numeral).number(); }

std::size_t StrictJson::count(std::string_view key) const {
  const std::string_view digits = get(key, Type::numeral).written();
  std::size_t count = 0;
  if (!digits.empty() &&
      std::from_chars(digits.begin(), digits.end(), count) != std::from_chars_result{digits.end(), {}})
    fail(key);
  return count;
}

Strings StrictJson::texts(std::string_view key) const {
  Strings texts;
  for (const Value& element : children(key, Type::list, Type::string)) texts.emplace_back(element.text());
  return texts;
}

std::vector<double> StrictJson::numbers(std::string_view key) const {
  std::vector<double> numbers;
  for (const Value& element : children(key, Type::list, Type::numeral)) numbers.push_back(element.number().value_or(0));
  return numbers;
}

Labels StrictJson::labels(std::string_view key) const {
  Labels labels;
  for (const Value& member : children(key, Type::object, Type::string)) labels.emplace(member.key(), member.text());
  return labels;
}

std::vector<Part> StrictJson::parts(std::string_view key) const {
  std::vector<Part> parts;
  for (const Value& member : children(key, Type::object, Type::numeral))
    parts.push_back({std::string(member.key()), member.number().value_or(0)});
  return parts;
}

std::optional<StrictJson> StrictJson::object(std::string_view key) const {
  const Value& found = get(key, Type::object);
  return found.is_absent() ? std::nullopt : std::optional(StrictJson(found, *file_));
}

std::vector<StrictJson> StrictJson::objects(std::string_view key) const {
  std::vector<StrictJson> objects;
  for (const Value& element : get(key, Type::list).elements()) objects.emplace_back(element, *file_);
  return objects;
}

Strings StrictJson::keys() const {
  Strings keys;
  for (const Value& member : object_.members()) keys.emplace_back(member.key());
  return keys;
}

}  // namespace inferbudget
