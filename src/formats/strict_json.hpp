#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/json.hpp"
#include "model/series.hpp"

namespace inferbudget {

/// An object that inferbudget wrote itself, read back with every type checked. A member that is absent or null is
/// empty; one of the wrong type is an error that names it.
class StrictJson {
 public:
  StrictJson(Json json, const std::string& file);

  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::size_t count(std::string_view key) const;
  [[nodiscard]] Strings texts(std::string_view key) const;
  [[nodiscard]] std::vector<double> numbers(std::string_view key) const;
  [[nodiscard]] Labels labels(std::string_view key) const;
  [[nodiscard]] std::vector<Part> parts(std::string_view key) const;
  [[nodiscard]] std::optional<StrictJson> object(std::string_view key) const;
  [[nodiscard]] std::vector<StrictJson> objects(std::string_view key) const;
  [[nodiscard]] Strings keys() const;

  [[noreturn]] void fail(std::string_view key) const;

 private:
  template <typename Type>
  Type as(Json json, std::string_view key) const;
  template <typename Type>
  std::optional<Type> get(std::string_view key) const;
  template <typename Type, typename Item>
  std::vector<Item> list(std::string_view key) const;

  simdjson::dom::object object_;
  const std::string* file_;
};

}  // namespace inferbudget
