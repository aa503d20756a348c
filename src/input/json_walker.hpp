#pragma once

#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "input/json_stencil.hpp"

namespace inferbudget {

/// Checks JSON and finds its members without converting a value, on the index of tokens that simdjson builds.
/// simdjson's full parse takes three times as long, and its On-Demand API does not check what it skips.
class JsonWalker {
 public:
  /// Visits values that follow one another, with or without commas. NaN and the infinities are values too. Returns
  /// what is left: nothing, or the text from a `]` that closes their array; or no value at the first fault.
  /// `text` is followed by padding of white space.
  std::optional<std::string_view> walk(std::string_view text, const std::function<void(const JsonItem&)>& visit);

 private:
  using Token = const std::uint32_t*;

  /// Each returns the token after the value, or null at a fault.
  template <bool kKeep>
  Token value(Token token, std::size_t depth);
  template <bool kKeep>
  Token object(Token token, std::size_t depth);
  Token array(Token token, std::size_t depth);
  /// Teaches the stencil the last record.
  std::optional<std::string_view> walk_index(std::string_view text, const std::function<void(const JsonItem&)>& visit,
                                             std::size_t& visited);
  [[nodiscard]] std::string_view text_between(Token first, Token next) const;

  JsonStencil stencil_;
  bool stencil_matched_last_ = false;
  simdjson::dom::parser parser_;
  const char* text_ = nullptr;
  std::vector<JsonMember> members_;
  std::size_t kept_ = 0;
  bool has_nonfinite_ = false;
};

}  // namespace inferbudget
