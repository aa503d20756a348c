#include "parse/value.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "model/series.hpp"

namespace inferbudget {
namespace {

std::string in_quotes(std::string_view text) {
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string as_json(const Value& value) {
  if (!value.is_container()) return value.is_text() ? in_quotes(value.text()) : std::string(value.written());
  Strings parts;
  for (const Value& child : value.children())
    parts.push_back((value.is_object() ? in_quotes(child.key()) + ":" : "") + as_json(child));
  return value.is_object() ? "{" + join(parts, ",") + "}" : "[" + join(parts, ",") + "]";
}

}  // namespace

const Value& Value::operator[](std::string_view key) const {
  const Value* found = &kAbsent;
  for (const Value& member : members()) {
    if (!equal_ignoring_case(member.key(), key)) continue;
    if (found == &kAbsent || found->key() != key) {
      found = &member;
    } else if (member.key() == key) {
      throw Error("'{}' is there twice; which is meant?", key);
    }
  }
  return *found;
}

[[gnu::flatten]] double Value::numeral() const {
  double number = 0;
  fast_float::from_chars(static_cast<const char*>(data_), static_cast<const char*>(data_) + size_, number);
  return number;
}

std::optional<double> Value::other_number() const {
  if (type_ == Type::number) return number_;
  if (type_ == Type::boolean) return written() == "true" ? 1 : 0;
  if (!is_text()) return std::nullopt;
  const WrittenNumber read = read_number(text(), decimal_);
  return read.status == WrittenNumber::Status::number ? std::optional(read.value) : std::nullopt;
}

bool Value::is_set() const {
  if (is_container()) return size_ > 0;
  if (!is_text()) return number().value_or(0) != 0;
  const std::string_view word = trim(text());
  const bool is_message = word.size() > std::string_view("false").size() && is_letter(word[0]);
  return !word.empty() && (is_message || (!is_missing(word) && number() != 0));
}

std::string Value::label() const {
  if (type_ == Type::boolean || is_container()) return as_json(*this);
  const std::string_view word = trim(text());
  if (equal_ignoring_case(word, "true") || equal_ignoring_case(word, "false")) return lower(word);
  // Text keeps its digits, as "1.10" is not "1.1"; and so does a whole number that a double would round.
  static const RE2 with_marks(R"((-?\d+)(?:([.,])(\d+))?)");
  std::string whole;
  std::string mark;
  std::string fraction;
  const bool is_text_or_long = is_text() ? !word.empty() && is_digit(word.back()) : written().size() > 15;
  if (is_text_or_long && RE2::FullMatch(std::string(trim(written())), with_marks, &whole, &mark, &fraction)) {
    if (mark == (decimal_ == Decimal::comma ? "." : ",")) return std::string(word);
    if (fraction.find_first_not_of('0') == std::string::npos) return whole;
    if (is_text()) return whole + "." + fraction;
  }
  if (const auto figure = !is_text() || spells_nonfinite(word) ? number() : std::nullopt)
    return fmt::format("{}", *figure + 0.0);
  return std::string(word.empty() ? kNoLabel : word);
}

}  // namespace inferbudget
