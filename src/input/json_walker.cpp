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

JsonItem JsonWalker::find_otherwise(std::string_view text) {
  JsonItem item = whole_stencil_.match(text);
  item.layout = 2 * item.layout + 1;
  // A record without a NaN goes to the other stencil, or that would never learn it.
  if (item.root == nullptr || (item.nonfinite.empty() && !had_nonfinite_)) item = parse(text);
  had_nonfinite_ = !item.nonfinite.empty();
  return item;
}

std::optional<std::string_view> JsonWalker::walk(std::string_view text,
                                                 const std::function<void(const JsonItem&)>& visit) {
  while (true) {
    while (!text.empty() && (is_space(text[0]) || text[0] == ',')) text.remove_prefix(1);
    if (text.empty() || text[0] == ']') return text;
    JsonItem item = had_nonfinite_ ? JsonItem() : stencil_.match(text);
    item.layout *= 2;
    if (item.root == nullptr) item = find_otherwise(text);
    if (item.root == nullptr) return std::nullopt;
    visit(item);
    text.remove_prefix(item.root->text.size());
  }
}

}  // namespace inferbudget
