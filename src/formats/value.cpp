#include "formats/value.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>

#include "model/series.hpp"

namespace inferbudget {

bool is_set(const Value& value) {
  if (std::holds_alternative<Null>(value)) return false;
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    const std::string_view word = trim(*text);
    const bool is_message = word.size() > std::string_view("false").size() && is_letter(word[0]);
    return is_message || (!is_missing(word) && number_in(value) != 0);
  }
  if (const Json* json = std::get_if<Json>(&value)) {
    return json->is_array() ? simdjson::dom::array(*json).size() > 0 : simdjson::dom::object(*json).size() > 0;
  }
  return number_in(value).value_or(0) != 0;
}

std::optional<double> number_in(const Value& value, Decimal decimal) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    const WrittenNumber written = read_number(*text, decimal);
    if (written.status == WrittenNumber::Status::number) return written.value;
  }
  return std::nullopt;
}

std::string label_of(const Value& value, Decimal decimal) {
  const auto spell = [](double number) { return fmt::format("{}", number + 0.0); };
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return spell(*number);
  if (const Json* json = std::get_if<Json>(&value)) return simdjson::minify(*json);
  const auto* const raw = std::get_if<std::string_view>(&value);
  const std::string_view text = raw != nullptr ? trim(*raw) : "";
  if (text.empty()) return std::string(kNoLabel);
  if (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false")) return lower(text);
  // Longer digit strings are identifiers, which a double would round; "1e5" is more likely a hash.
  const bool is_numeric = text.size() <= 15 && text.find_first_not_of("0123456789.,-") == std::string_view::npos;
  const bool is_plain = decimal == Decimal::comma || !contains(text, ",");
  const auto number = (is_numeric && is_plain) || is_nonfinite(text) ? number_in(text, decimal) : std::nullopt;
  return number ? spell(*number) : std::string(text);
}

bool is_fit_to_show(std::string_view key, std::string_view text) {
  static const RE2 private_key(
      "(?i)key|token($|[^i])|secret|passw|pwd|auth|credential|cookie|session|prompt|text|messag|content|input|output|"
      "response|completion|answer|question|query|instruction|error|user|mail|url|host|date|time|commit|build|file|"
      "path");
  static const RE2 private_text(R"((?i)\d{4}[-/]?\d\d[-/]?\d\d|[0-9a-f]{8}|[a-z0-9]{20}|://|@|(\s.*){4})");
  const std::string copy(text);
  return text.size() <= 64 && !RE2::PartialMatch(std::string(key), private_key) &&
         !RE2::PartialMatch(copy, private_text) && without_secrets(copy) == text;
}

std::string without_secrets(std::string text) {
  if (text.size() < 10) return text;
  static const RE2 secret(
      R"((?i)(\bbearer\s+|(?:[-_]key|apikey|token|secret|password)[=: ]\s*|://[^/\s:]+:)[^\s'"@]{6,}|\b(?:sk-|hf_|gh[pousr]_|github_pat_|glpat-)[\w-]{8,})");
  RE2::GlobalReplace(&text, secret, "\\1***");
  return text;
}

}  // namespace inferbudget
