#include "base/privacy.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"

namespace inferbudget {
namespace {

constexpr std::string_view kHidden = "…";

bool has(std::string_view text, const RE2& pattern) { return RE2::PartialMatch(std::string(text), pattern); }

bool names_a_secret(std::string_view key) {
  static const RE2 pattern("(?i)key$|token$|secret|pass(w|$|ph)|pwd|auth|credential|cookie|session|header|\\bpin$");
  return has(key, pattern);
}

bool names_a_prompt(std::string_view key) {
  static const RE2 pattern(
      "(?i)(prompt|text|message|content|input|output|response|answer|question|query|instruction)s?$");
  return has(key, pattern);
}

bool names_a_name(std::string_view key) {
  static const RE2 pattern("(?i)(name|model|device|gpu|case|scenario|test|benchmark|backend|dataset|kernel|^-m)$");
  return has(key, pattern);
}

/// It has so few ordinary words, and no address, long random part or sentence in another script.
bool is_name(std::string_view text, std::size_t most_words) {
  static const RE2 unfit(R"((?i)://|\w@\w|[?&]\w+=|\n|(?:[a-z]*\d){3}[a-z\d]{17}|[^\x00-\x7f]{8})");
  static const RE2 ordinary(R"(^\W*\pL\p{Ll}*\W*$)");
  const auto is_ordinary = [](std::string_view word) { return has(word, ordinary); };
  const auto words = split(text, ' ');
  if (words.size() == 1 && text.size() < 20 && std::ranges::all_of(text, [](char c) { return c > ' ' && c < ':'; }))
    return true;
  return words.size() <= 3 * most_words + 1 && !has(text, unfit) &&
         (words.size() <= most_words || std::cmp_less_equal(std::ranges::count_if(words, is_ordinary), most_words));
}

/// What may be shown of the value of a flag, a variable or a parameter.
bool is_plain_value(std::string_view key, std::string_view value) {
  static const RE2 number(R"(^-?\d{1,6}([.,]\d{1,6})*[kKmMgG]?$)");
  static const RE2 word(R"(^([a-zA-Z]{1,12}|\w{1,6}|[|&;<>]+|[\w./-]*\.[a-z]{1,11})$)");
  static const RE2 telling_flag("^-[abdekpuwHP]$|^--(user|data)");
  if (names_a_secret(key)) return false;
  if (has(value, number)) return true;
  if (names_a_prompt(key) || has(key, telling_flag) || !is_name(value, 1)) return false;
  return has(value, word) || names_a_name(key);
}

std::string shown_command(const std::string& command) {
  static const RE2 shell_word(R"(((?:'[^']*'?|"(?:\\.|[^"])*"?|\\.|\S)+))");
  static const RE2 flag(R"(^(--[a-zA-Z][\w-]{0,40}|-[a-zA-Z]|-[a-z]{2,3}|-O\d)$)");
  static const RE2 setting(R"(^(--[a-zA-Z][\w-]{0,40}|[A-Za-z_]\w{0,40})=(.*)$)");
  static const RE2 program(R"(^[\w./+-]+$)");
  Strings words;
  re2::StringPiece rest(command);
  for (std::string word; RE2::FindAndConsume(&rest, shell_word, &word);) words.push_back(word);

  Strings shown;
  bool has_program = false;
  for (auto word = words.begin(); word != words.end();) {
    const std::string before = word == words.begin() || !word[-1].starts_with('-') ? "" : word[-1];
    std::string key;
    std::string value;
    if (RE2::FullMatch(*word, setting, &key, &value)) {
      // Any variable may hold a key, so only its numbers are shown.
      const bool is_plain = is_plain_value(key, value) && (key.starts_with('-') || parse_number(value));
      shown.push_back(is_plain ? *word : key + "=" + std::string(kHidden));
    } else if (has(*word, flag) || (!std::exchange(has_program, true) && has(*word, program))) {
      shown.push_back(*word);
    } else {
      // Three words in a row may be a sentence.
      const auto end =
          std::find_if_not(word, words.end(), [](const auto& one) { return std::ranges::all_of(one, is_letter); });
      shown.emplace_back(end - word < 3 && is_plain_value(before, *word) ? std::string_view(*word) : kHidden);
      if (end - word >= 3) word = end - 1;
    }
    ++word;
  }
  return shown == words ? command : join(shown, " ") + " " + fingerprint(command);
}

/// {"threads":"8","prompt":"#0123456789ab"}.
std::string shown_members(const std::string& object) {
  static const RE2 quoted(R"re(((?s:[^"]*))"((?s:\\.|[^"\\])*)"(:?))re");
  std::string shown;
  std::string key;
  re2::StringPiece rest(object);
  for (std::string before, text, colon; RE2::Consume(&rest, quoted, &before, &text, &colon);) {
    if (!colon.empty()) key = text;
    const std::string kept = !colon.empty() ? shown_word(text) : is_plain_value(key, text) ? text : fingerprint(text);
    shown += before + '"' + kept + '"' + colon;
  }
  return shown + (rest.find('"') == re2::StringPiece::npos ? std::string(rest) : fingerprint(std::string(rest)));
}

}  // namespace

std::string shown_label(std::string_view key, std::string text) {
  static const RE2 is_shown("(^|….* |… )#[0-9a-f]{12}$");
  const auto is_simple = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.'; };
  const bool is_word = text.size() < 10 && std::ranges::all_of(text, is_simple);
  if (parse_number(text) && text.size() < 21 && !names_a_secret(key)) return text;
  if (is_word ? !names_a_secret(key) : has(text, is_shown)) return text;
  // Release 1.2 stored the starred text, and hashes have to agree with it.
  text = without_secrets(std::move(text));
  static const RE2 command_line(R"(^[A-Z_]+=\S* |^[\w./-]+( \S+)? --?[a-zA-Z])");
  if (is_one_of(lower(key), {"command", "cmd", "cmdline", "args"}) || has(text, command_line))
    return shown_command(text);
  if (text.starts_with('{') || text.starts_with("[\"")) return shown_members(text);
  // A test's parameters are not part of its name.
  if (const std::size_t open = text.find('['); open != std::string::npos && open > 0 && text.ends_with(']') &&
                                               names_a_name(key) && is_name(text.substr(0, open), 3))
    return text.substr(0, open + 1) + shown_word(text.substr(open + 1, text.size() - open - 2)) + "]";
  const bool is_fit = !names_a_secret(key) && is_name(text, names_a_name(key) ? 10 : names_a_prompt(key) ? 1 : 3);
  return is_fit ? text : fingerprint(text);
}

std::string shown_word(std::string_view text) {
  const bool is_fit = text.size() <= 80 && text.find_first_of(" =") == std::string_view::npos && is_name(text, 1) &&
                      without_secrets(std::string(text)) == text;
  return is_fit ? std::string(text) : fingerprint(text);
}

bool is_stable_name(std::string_view key, std::string_view text) {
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
