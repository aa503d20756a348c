#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "mapping/accessor.hpp"
#include "mapping/mapping.hpp"

namespace inferbudget {

/// Filters resolved against one shape of record. It holds where any of them does. It is for one thread.
class BoundFilter {
 public:
  enum class Use {
    /// Chooses records: a field may come from the enclosing document, and a missing one is "not" any value.
    selection,
    /// Marks records: only their own fields count, and only if they are there.
    evidence,
  };

  BoundFilter() = default;
  BoundFilter(const AnyOf& filters, const Binder& binder, Use use);

  [[nodiscard]] bool holds(Row row) const { return always_ || (!filters_.empty() && any_holds(row)); }
  /// Whether such records have a field that it looks at.
  [[nodiscard]] bool has_field() const { return !filters_.empty(); }

 private:
  struct Pattern {
    enum class Type { set, unset, null, number, glob };
    explicit Pattern(const std::string& written);
    [[nodiscard]] bool matches(const Value& value) const;

    Type type;
    std::string text;
    double number;
  };

  struct Test {
    [[nodiscard]] bool holds(Row row) const;
    [[nodiscard]] bool matches(const Value& value) const;
    [[nodiscard]] bool match_anew(const Value& value) const;

    Accessor field;
    std::vector<Pattern> patterns;
    bool negated;
    bool holds_if_absent;
    /// Record after record has the same phase or status, so the last answer is kept.
    mutable Value::Type last_type = Value::Type::absent;
    mutable std::string last_text;
    mutable bool last_matched = false;
  };

  [[nodiscard]] bool any_holds(Row row) const;

  bool always_ = false;
  std::vector<std::vector<Test>> filters_;
};

}  // namespace inferbudget
