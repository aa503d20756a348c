#include "input/json_walker.hpp"

#include "input/json_syntax.hpp"

namespace inferbudget {

JsonItem JsonWalker::parse(std::string_view text) {
  JsonSyntax syntax(text.data() + text.size());
  members_.resize(1);
  const char* const end = syntax.value(text.data(), 0, &members_);
  if (end == nullptr || in_json_literal(*end)) return {};
  members_[0] = {"", {text.data(), end}, members_.size() - 1};
  if (text[0] == '{') (syntax.nonfinite.empty() ? stencil_ : whole_stencil_).learn(members_[0]);
  return {members_.data(), syntax.nonfinite};
}

std::optional<std::string_view> JsonWalker::walk(std::string_view text,
                                                 const std::function<void(const JsonItem&)>& visit) {
  const auto take = [&](const JsonItem& item) {
    if (item.root == nullptr) return false;
    had_nonfinite_ = !item.nonfinite.empty();
    visit(item);
    text.remove_prefix(item.root->text.size());
    return true;
  };
  while (true) {
    while (!text.empty() && (is_space(text[0]) || text[0] == ',')) text.remove_prefix(1);
    if (text.empty() || text[0] == ']') return text;
    if (!had_nonfinite_ && take(stencil_.match(text))) continue;
    const JsonItem whole = whole_stencil_.match(text);
    // A record that the first stencil should have matched is parsed, so that it learns.
    if ((had_nonfinite_ || !whole.nonfinite.empty()) && take(whole)) continue;
    if (!take(parse(text))) return std::nullopt;
  }
}

}  // namespace inferbudget
