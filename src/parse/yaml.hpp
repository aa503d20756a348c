#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "model/query.hpp"

namespace inferbudget::yaml {

/// A YAML value that knows its place. Every accessor fails with file, line and a caret when the shape is not as asked.
class Node {
 public:
  /// Refuses what yaml-cpp lets through: repeated keys, merge keys, a second document and runaway aliases.
  static Node parse(std::string file, std::string text);

  [[nodiscard]] bool is_scalar() const { return type_ == Type::scalar; }
  [[nodiscard]] bool is_map() const { return type_ == Type::map; }
  [[nodiscard]] bool is_null() const { return type_ == Type::null; }
  /// The key that it stands under, in lower case; `name` has it as written.
  [[nodiscard]] std::string key() const { return lower(name_); }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int line() const { return place_.line + 1; }

  [[nodiscard]] const std::string& text() const;
  /// One of `words`, in any letter case.
  [[nodiscard]] std::string one_of(const Strings& words) const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::size_t positive_integer() const;
  [[nodiscard]] Unit unit() const;
  /// An RE2 pattern.
  [[nodiscard]] const std::string& pattern(bool needs_named_group = false) const;
  /// A list's items; any other value is a list of itself.
  [[nodiscard]] std::vector<Node> items() const;
  [[nodiscard]] Strings texts() const;
  /// A map's values. With `allowed`, any other key is an error.
  [[nodiscard]] const std::vector<Node>& entries(const Strings& allowed = {}) const;
  [[nodiscard]] const Node* find(std::string_view key) const;
  /// `{field: value, other: [a, b*], third: {not: c}}`.
  [[nodiscard]] Filter filter() const;
  /// Its content on one line, to tell whether two nodes say the same.
  [[nodiscard]] std::string flattened() const;

  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_at_key(std::string_view message) const;

 private:
  friend class Builder;
  enum class Type { null, scalar, list, map };
  struct Document {
    std::string file;
    std::string text;
    std::vector<std::string_view> lines = split(text, '\n');
  };
  struct Mark {
    int line = 0;
    int column = 0;
  };
  [[noreturn]] void fail(Mark place, std::string_view message) const;

  std::shared_ptr<const Document> document_;
  Type type_ = Type::null;
  std::string name_;
  std::string text_;
  std::vector<Node> children_;
  Mark place_;
  Mark key_place_;
};

}  // namespace inferbudget::yaml
