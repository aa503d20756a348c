#include "parse/yaml.hpp"

#include <re2/re2.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace inferbudget::yaml {

/// Builds the tree from yaml-cpp's events, which keep the repeated keys and the places that its own tree loses.
class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(Node root) : root_(std::move(root)) {}
  Node take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(make(Node::Type::null, mark), anchor); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Node here = make(Node::Type::null, mark);
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) here.fail("this alias stands inside the value that it names");
    count(found->second, here, open_.size());
    add(found->second, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::Type::scalar, mark);
    // yaml-cpp lets an unclosed quote swallow the rest of the file, and with it the budgets below.
    const auto& lines = root_.document_->lines;
    if (const auto at = static_cast<std::size_t>(mark.line); tag == "!" && at < lines.size()) {
      const auto rest = lines[at].substr(std::min(lines[at].size(), static_cast<std::size_t>(mark.column)));
      const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
      if (quoted && rest.find(rest[0], 1) == std::string_view::npos) node.fail("this quote is not closed on its line");
    }
    node.text_ = value;
    add(std::move(node), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(make(Node::Type::list, mark), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(make(Node::Type::map, mark), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;
    std::set<std::string> keys;
  };

  Node make(Node::Type type, const YAML::Mark& mark) {
    Node node;
    node.document_ = root_.document_;
    node.type_ = type;
    node.place_ = node.key_place_ = {mark.line, mark.column};
    count(node, node, open_.size());
    return node;
  }

  void count(const Node& node, const Node& blamed, std::size_t depth) {
    nodes_ += 1 + node.text_.size() / 100;
    if (nodes_ > limits::kYamlNodes) {
      blamed.fail(fmt::format("more than {} values, with aliases expanded", limits::kYamlNodes));
    }
    if (depth > limits::kYamlDepth) blamed.fail(fmt::format("nested more than {} levels deep", limits::kYamlDepth));
    for (const Node& child : node.children_) count(child, blamed, depth + 1);
  }

  void open(Node node, YAML::anchor_t anchor) { open_.push_back({std::move(node), anchor, {}, {}}); }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (node.is_null()) return;
      if (!root_.is_null()) node.fail("a second YAML document; keep everything in one");
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.is_map() && !parent.key) {
      if (node.text() == "<<") node.fail("merge keys (<<) are not supported; write the keys out");
      if (!parent.keys.insert(lower(node.text())).second) node.fail(fmt::format("'{}' is given twice", node.text()));
      parent.key = std::move(node);
      return;
    }
    node.name_ = parent.key ? parent.key->text_ : "";
    if (parent.key) node.key_place_ = parent.key->place_;
    if (node.is_null()) node.place_ = node.key_place_;  // An empty value is marked at the next token.
    parent.key.reset();
    parent.node.children_.push_back(std::move(node));
  }

  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t nodes_ = 0;
};

Node Node::parse(std::string file, std::string text) {
  if (text.size() > limits::kYamlBytes)
    throw Error(Place{file}, "larger than {} MiB", limits::kYamlBytes / limits::kMiB);
  if (!text.contains("\n")) text = replace_all(text, "\r", "\n");
  std::istringstream stream(text);
  Node root;
  root.document_ = std::make_shared<const Document>(std::move(file), std::move(text));
  Builder builder(root);
  try {
    YAML::Parser parser(stream);
    // Bounded, because yaml-cpp before 0.9 can find empty documents for ever.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 3) root.fail("this is not one YAML document");
    }
  } catch (const YAML::Exception& error) {
    const std::string& all = root.document_->text;
    const auto column = static_cast<std::size_t>(std::max(error.mark.column, 0));
    const auto& lines = root.document_->lines;
    const std::string_view line =
        lines[std::min(static_cast<std::size_t>(std::max(error.mark.line, 0)), lines.size() - 1)];
    const std::string_view hint = line.substr(0, column + 1).contains('*') ? "; put a glob that starts with * in quotes"
                                  : all.contains("\n\t")                   ? "; indent with spaces, not tabs"
                                  : all.contains("\u00a0")
                                      ? "; the file has no-break spaces, which YAML does not take for spaces"
                                      : "";
    root.fail({error.mark.line, error.mark.column}, error.msg + std::string(hint));
  }
  return builder.take();
}

const std::string& Node::text() const {
  if (is_null()) fail("a value is missing here");
  if (!is_scalar()) fail("expected a single value here");
  return text_;
}

std::string Node::one_of(const Strings& words) const {
  std::string word = lower(text());
  if (!is_one_of(word, words))
    fail(fmt::format("'{}' is not one of {}{}", text_, join(words), suggestion(word, words)));
  return word;
}

bool Node::boolean() const { return one_of({"true", "false"}) == "true"; }

std::size_t Node::positive_integer() const {
  const double value = parse_number(text()).value_or(0);
  if (value < 1 || value > 1e15 || value != std::floor(value)) fail("expected a whole number, 1 or more");
  return static_cast<std::size_t>(value);
}

Unit Node::unit() const {
  const auto unit = parse_unit(text());
  if (!unit) fail(fmt::format("'{}' is not one of {}{}", text_, join(unit_names()), suggestion(text_, unit_names())));
  return *unit;
}

const std::string& Node::pattern(bool needs_named_group) const {
  const RE2 regex(text(), RE2::Quiet);
  if (!regex.ok()) fail("not an RE2 pattern: " + regex.error());
  if (needs_named_group && regex.CapturingGroupNames().empty())
    fail("the pattern needs a named group: (?P<ttft_ms>\\S+)");
  return text_;
}

std::vector<Node> Node::items() const { return type_ == Type::list ? children_ : std::vector{*this}; }

Strings Node::texts() const {
  Strings texts;
  for (const Node& item : items()) texts.push_back(item.text());
  return texts;
}

const std::vector<Node>& Node::entries(const Strings& allowed) const {
  if (!is_map()) fail(allowed.empty() ? "expected 'name: value' pairs here" : "expected keys here: " + join(allowed));
  for (const Node& child : children_) {
    if (allowed.empty() || is_one_of(child.key(), allowed)) continue;
    const std::string hint = suggestion(child.name_, allowed);
    child.fail_at_key(fmt::format("unknown key '{}'{}", child.name_, hint.empty() ? "; use " + join(allowed) : hint));
  }
  return children_;
}

const Node* Node::find(std::string_view key) const {
  const auto found = std::ranges::find_if(children_, [&](const Node& child) { return child.key() == key; });
  return found == children_.end() ? nullptr : &*found;
}

Filter Node::filter() const {
  Filter filter;
  for (const Node& entry : entries()) {
    if (entry.is_map() && entry.children_.empty()) entry.fail("expected a value, a list or {not: ...}");
    Condition condition{entry.name_, {}, entry.is_map()};
    for (const Node& item : (entry.is_map() ? entry.entries({"not"}).front() : entry).items()) {
      condition.patterns.push_back(item.is_null() ? "null" : item.text());
    }
    filter.push_back(std::move(condition));
  }
  return filter;
}

std::string Node::flattened() const {
  Strings parts;
  for (const Node& child : children_) parts.push_back(child.flattened());
  return fmt::format("{}:{}[{}]", name_, text_, join(parts));
}

void Node::fail(std::string_view message) const { fail(place_, message); }
void Node::fail_at_key(std::string_view message) const { fail(key_place_, message); }

void Node::fail(Mark place, std::string_view message) const {
  const auto& lines = document_->lines;
  const auto line = std::min(static_cast<std::size_t>(std::max(place.line, 0)), lines.size() - 1);
  std::string_view shown = lines[line];
  if (shown.ends_with('\r')) shown.remove_suffix(1);
  const auto column = std::min(static_cast<std::size_t>(std::max(place.column, 0)), shown.size());
  const std::size_t skipped = column > 100 ? column - 60 : 0;
  throw Error(Place{document_->file, line + 1}, "{}\n  {}\n  {}^", message, shorten(shown.substr(skipped), 160),
              std::string(column - skipped, ' '));
}

}  // namespace inferbudget::yaml
