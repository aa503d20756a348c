#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "input/json_stencil.hpp"

namespace inferbudget {

/// Checks JSON values and finds their members, and gets faster as it learns how they are written.
class JsonWalker {
 public:
  /// Items may lack the members that are not wanted.
  explicit JsonWalker(WantsMember wants = everything) : stencil_(std::move(wants), layouts_) {}
  /// Visits values that follow one another, with or without commas. Returns what is left: nothing, or the text from a
  /// `]` that closes their array; or no value at the first fault. `text` is followed by padding of white space.
  std::optional<std::string_view> walk(std::string_view text, const std::function<void(const JsonItem&)>& visit);

 private:
  static bool everything(std::string_view /*key*/, std::size_t /*depth*/) { return true; }
  /// Has no root at a fault.
  JsonItem parse(std::string_view text);

  std::uint32_t layouts_ = 0;
  JsonStencil stencil_;
  /// For records with a NaN, which may be in any member. It goes first after one of those.
  JsonStencil whole_stencil_{everything, layouts_};
  bool had_nonfinite_ = false;
  std::vector<JsonMember> members_;
};

}  // namespace inferbudget
