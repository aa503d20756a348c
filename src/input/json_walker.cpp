#include "input/json_walker.hpp"

#include <new>
#include <utility>

#include "input/scalar.hpp"
#include "model/limits.hpp"

namespace inferbudget {

std::string_view JsonWalker::text_between(Token first, Token next) const {
  const char* end = text_ + *next;
  while (static_cast<unsigned char>(end[-1]) <= ' ') --end;
  return {text_ + *first, end};
}

template <bool kKeep>
[[gnu::always_inline]] inline JsonWalker::Token JsonWalker::value(Token token, std::size_t depth) {
  const char* const text = text_ + *token;
  if (*text == '"') {
    if (may_spell_nonfinite(text) && !has_nonfinite_) {
      const std::string_view quoted = text_between(token, token + 1);
      has_nonfinite_ = is_nonfinite(quoted.substr(1, quoted.size() - 2));
    }
    return token + 1;
  }
  if (*text == '{') return object<kKeep>(token, depth + 1);
  if (*text == '[') return array(token, depth + 1);
  if (*text <= ' ') return nullptr;  // The index ends with a token in the padding.
  const PlainNumber number(text);
  const bool is_plain = number.is_valid && (number.length == token[1] - token[0] || is_space(text[number.length]));
  return is_plain || is_scalar(trim({text, token[1] - token[0]}), has_nonfinite_) ? token + 1 : nullptr;
}

JsonWalker::Token JsonWalker::array(Token token, std::size_t depth) {
  if (depth > limits::kJsonDepth) return nullptr;
  if (text_[*++token] == ']') return token + 1;
  while ((token = value<false>(token, depth)) != nullptr) {
    if (const char next = text_[*token++]; next != ',') return next == ']' ? token : nullptr;
  }
  return nullptr;
}

template <bool kKeep>
JsonWalker::Token JsonWalker::object(Token token, std::size_t depth) {
  if (depth > limits::kJsonDepth) return nullptr;
  if (text_[*++token] == '}') return token + 1;
  const char* const text = text_;
  while (text[token[0]] == '"' && text[token[1]] == ':') {
    const std::size_t slot = kKeep ? kept_++ : 0;
    const Token next = value<kKeep>(token + 2, depth);
    if (next == nullptr) return nullptr;
    if constexpr (kKeep) {
      if (slot >= members_.size()) members_.resize(2 * slot);
      const std::string_view key = text_between(token, token + 1);
      members_[slot] = {{key.data() + 1, key.size() - 2}, text_between(token + 2, next), kept_ - slot - 1};
    }
    if (text[*next] != ',') return text[*next] == '}' ? next + 1 : nullptr;
    token = next + 1;
  }
  return nullptr;
}

std::optional<std::string_view> JsonWalker::walk(std::string_view text,
                                                 const std::function<void(const JsonItem&)>& visit) {
  for (std::size_t matches = 0, misses = 0;;) {
    while (!text.empty() && (is_space(text[0]) || (text[0] == ',' && matches + misses > 0))) text.remove_prefix(1);
    if (text.empty() || text[0] == ']') return text;
    if (JsonItem item = stencil_.match(text); item.root != nullptr) {
      item.repeats_shape = std::exchange(stencil_matched_last_, true);
      visit(item);
      text.remove_prefix(item.root->text.size());
      ++matches;
      continue;
    }
    // An odd record on a line of its own is parsed alone. If they are common, so is all the rest.
    stencil_matched_last_ = false;
    std::size_t visited = 0;
    const std::string_view line = ++misses < 4 + matches / 8 ? text.substr(0, text.find('\n')) : text;
    const auto left = line.size() == text.size() ? std::nullopt : walk_index(line, visit, visited);
    if (!left) return visited == 0 ? walk_index(text, visit, visited) : std::nullopt;
    text.remove_prefix(line.size() - left->size());
  }
}

std::optional<std::string_view> JsonWalker::walk_index(std::string_view text,
                                                       const std::function<void(const JsonItem&)>& visit,
                                                       std::size_t& visited) {
  // `implementation` is simdjson's first stage alone. It has been the same from 3.0 to 4.x, and CI builds against both.
  if (parser_.capacity() < text.size() && parser_.allocate(text.size() + text.size() / 8) != simdjson::SUCCESS)
    throw std::bad_alloc();
  auto& index = *parser_.implementation;
  if (index.stage1(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), simdjson::stage1_mode::regular) !=
      simdjson::SUCCESS)
    return std::nullopt;
  text_ = text.data();
  members_.resize(std::max<std::size_t>(members_.size(), 1));
  Token token = index.structural_indexes.get();
  for (const Token end = token + index.n_structural_indexes; token != end && text_[*token] != ']';) {
    kept_ = 1;
    has_nonfinite_ = false;
    const Token next = value<true>(token, 0);
    if (next == nullptr) return std::nullopt;
    members_[0] = {"", text_between(token, next), kept_ - 1};
    visit({members_.data(), has_nonfinite_});
    ++visited;
    token = next + (text_[*next] == ',' ? 1 : 0);
  }
  if (visited > 0 && members_[0].text.starts_with('{')) stencil_.learn(members_[0]);
  return text.substr(*token);
}

}  // namespace inferbudget
