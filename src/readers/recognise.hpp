#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mapping/accessor.hpp"
#include "mapping/mapping.hpp"

namespace inferbudget {

/// Chooses a format for one file. A team's own formats come first.
class Recogniser {
 public:
  Recogniser(const std::vector<Mapping>& own, std::string path) : own_(own), path_(std::move(path)) {}

  /// By name or by the head of the text, before anything is parsed; null if none claims it. Built-in formats are asked
  /// only about text that is not JSON.
  [[nodiscard]] const Mapping* by_text(std::string_view head, bool is_json) const;
  /// By the first document or row; null if none claims it.
  [[nodiscard]] const Mapping* by_fields(const Value& first, std::string_view head, bool is_json) const;
  /// Whether the file's extension promises data.
  [[nodiscard]] bool has_extension(const Strings& extensions) const;

 private:
  /// `binder` has the keys of `first`.
  [[nodiscard]] bool fits(const Mapping& mapping, std::string_view head, const Value* first = nullptr,
                          const Binder* binder = nullptr) const;

  const std::vector<Mapping>& own_;
  std::string path_;
};

/// Where JSON starts, after any banner lines; nothing if the text is not JSON.
std::optional<std::size_t> find_json(std::string_view head);

}  // namespace inferbudget
