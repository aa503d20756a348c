#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

namespace inferbudget {

/// Where a fault is. Either part may be unknown: empty, or 0.
struct Place {
  std::string file;
  std::size_t line = 0;
};

/// A reason why inferbudget cannot judge. `what()` is for the user: "file:line: cause".
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : Error(fmt::format(format, std::forward<Args>(args)...), Place{}, Formatted{}) {}
  template <typename... Args>
  Error(Place where, fmt::format_string<Args...> format, Args&&... args)
      : Error(fmt::format(format, std::forward<Args>(args)...), std::move(where), Formatted{}) {}

  /// For code that knows where it is, around code that does not. A place that is known stays.
  [[nodiscard]] Error located(const Place& where) const { return {place.file.empty() ? where : place, "{}", cause}; }

  Place place;
  std::string cause;

 private:
  struct Formatted {};
  Error(std::string text, Place where, Formatted /*tag*/)
      : std::runtime_error(where.file.empty() ? text
                           : where.line == 0  ? fmt::format("{}: {}", where.file, text)
                                              : fmt::format("{}:{}: {}", where.file, where.line, text)),
        place(std::move(where)),
        cause(std::move(text)) {}
};

}  // namespace inferbudget
