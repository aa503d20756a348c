#include "mapping/filter.hpp"

namespace inferbudget {

namespace {

/// For a value that equals the pattern as a double: "1.10" is not "1.1", and long integers keep their last digit.
bool has_digits_of(const Value& value, std::string_view pattern) {
  if ((!value.is_text() && value.written().size() <= 15) || value.written() == pattern) return true;
  const std::string label = value.label();
  const bool is_digits = label.find_first_not_of(value.is_text() ? "0123456789." : "0123456789") == std::string::npos;
  return !is_digits || label == Value(pattern).label();
}

}  // namespace

BoundFilter::BoundFilter(const AnyOf& filters, const Binder& binder, Use use) {
  for (const Filter& filter : filters) {
    std::vector<Test> tests;
    bool can_hold = true;
    for (const Condition& condition : filter) {
      const auto field = use == Use::selection ? binder.label(condition.field) : binder.field(condition.field);
      const auto is_null = [](const std::string& pattern) { return equal_ignoring_case(pattern, "null"); };
      const bool wants_null = std::ranges::any_of(condition.patterns, is_null);
      const bool holds_if_absent = condition.negated ? use == Use::selection && !wants_null : wants_null;
      can_hold = can_hold && (field || holds_if_absent);
      if (field)
        tests.push_back(
            {*field, {condition.patterns.begin(), condition.patterns.end()}, condition.negated, holds_if_absent});
    }
    always_ = always_ || (can_hold && tests.empty());
    if (can_hold && !tests.empty()) filters_.push_back(std::move(tests));
  }
}

BoundFilter::Pattern::Pattern(const std::string& written) : text(written) {
  const std::string word = lower(written);
  const auto figure = parse_number(written);
  type = word == "true"    ? Type::set
         : word == "false" ? Type::unset
         : word == "null"  ? Type::null
         : figure          ? Type::number
                           : Type::glob;
  number = figure.value_or(0);
}

bool BoundFilter::Pattern::matches(const Value& value) const {
  switch (type) {
    case Type::set:
      return value.is_set();
    case Type::unset:
      return value.number() == 0;
    case Type::null:
      return value.is_null_or_absent() || (value.is_text() && is_missing(value.text()));
    case Type::number:
      return value.number() == number && has_digits_of(value, text);
    case Type::glob:
      break;
  }
  return value.is_text() ? glob_matches(text, trim(value.text())) : glob_matches(text, value.label());
}

bool BoundFilter::Test::matches(const Value& value) const {
  const bool is_repeated = value.type() == last_type && value.is_written() && same_text(value.written(), last_text);
  return is_repeated ? last_matched : match_anew(value);
}

[[gnu::noinline]] bool BoundFilter::Test::match_anew(const Value& value) const {
  last_type = value.type();
  last_text = value.written();
  return last_matched = std::ranges::any_of(patterns, [&](const Pattern& pattern) { return pattern.matches(value); });
}

bool BoundFilter::Test::holds(Row row) const {
  bool is_there = false;
  bool holds = false;
  field.each(row, [&](const Value& value) {
    is_there = is_there || !value.is_absent();
    holds = holds || (!value.is_absent() && matches(value) != negated);
  });
  return is_there ? holds : holds_if_absent;
}

[[gnu::flatten]] bool BoundFilter::any_holds(Row row) const {
  return std::ranges::any_of(filters_, [&](const std::vector<Test>& tests) {
    return std::ranges::all_of(tests, [&](const Test& test) { return test.holds(row); });
  });
}

}  // namespace inferbudget
