#include "base/privacy.hpp"

#include <re2/re2.h>

namespace inferbudget {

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
