#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace inferbudget {

/// A reason why inferbudget cannot judge. The message is for the user: it names the file, the place and the cause.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace inferbudget
