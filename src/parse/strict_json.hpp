#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/series.hpp"
#include "parse/json.hpp"

namespace inferbudget {

/// An object that inferbudget wrote itself, read back with every type checked. A member that is absent or null is
/// empty; one of the wrong type is an error that names it.
class StrictJson {
 public:
  StrictJson(const Value& json, const std::string& file);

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
  [[nodiscard]] const Value& get(std::string_view key, Value::Type type) const;
  [[nodiscard]] std::span<const Value> children(std::string_view key, Value::Type container, Value::Type type) const;

  Value object_;
  const std::string* file_;
};

}  // namespace inferbudget
