#include "readers/recognise.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "readers/readers.hpp"

namespace inferbudget {
namespace {

bool has_match(std::string_view text, const std::string& pattern) {
  thread_local std::map<std::string, RE2> compiled;
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()),
                           compiled.try_emplace(pattern, pattern, RE2::Latin1).first->second);
}

}  // namespace

bool Recogniser::fits(const Mapping& mapping, std::string_view head, const Value* first, const Binder* binder) const {
  if (mapping.files.empty() && mapping.match.empty() && mapping.contains.empty()) return false;
  const auto names_it = [&](const std::string& glob) {
    return path_matches(glob, path_) || path_matches(glob + ".gz", path_) || path_matches(glob + ".zst", path_);
  };
  const auto is_there = [&](const std::string& path) {
    const auto field = first != nullptr ? binder->field(path) : std::nullopt;
    return field && !field->first(first->members()).is_absent();
  };
  return (mapping.files.empty() || std::ranges::any_of(mapping.files, names_it)) &&
         std::ranges::all_of(mapping.match, is_there) &&
         (mapping.contains.empty() || has_match(head, mapping.contains));
}

const Mapping* Recogniser::by_text(std::string_view head, bool is_json) const {
  for (const Mapping& mapping : own_) {
    if (fits(mapping, head)) return &mapping;
  }
  for (const Mapping& mapping : builtin_formats()) {
    if (!is_json && fits(mapping, head)) return &mapping;
  }
  return nullptr;
}

const Mapping* Recogniser::by_fields(const Value& first, std::string_view head, bool is_json) const {
  const Binder binder(first.members());
  for (const Mapping& mapping : own_) {
    if (fits(mapping, head, &first, &binder)) return &mapping;
  }
  for (const Mapping& mapping : builtin_formats()) {
    const auto has_shape = is_json ? reader_of(mapping).has_shape : nullptr;
    if (has_shape != nullptr ? has_shape(first) : !mapping.match.empty() && fits(mapping, head, &first, &binder))
      return &mapping;
  }
  return nullptr;
}

bool Recogniser::has_extension(const Strings& extensions) const {
  std::string name = lower(path_);
  const std::size_t dot = std::min(name.rfind('.'), name.size());
  // Data in a compression that cannot be read is still data.
  if (is_one_of(name.substr(dot), {".gz", ".zst", ".xz", ".bz2", ".lz4", ".zip"})) name.resize(dot);
  return std::ranges::any_of(extensions, [&](const std::string& extension) { return name.ends_with(extension); });
}

std::optional<std::size_t> find_json(std::string_view head) {
  constexpr int kMostBannerLines = 30;
  std::size_t begin = 0;
  for (int lines = 0; lines <= kMostBannerLines; ++lines) {
    begin = std::min(head.find_first_not_of(" \t\r\n", begin), head.size());
    const std::string_view rest = head.substr(begin);
    if (rest.empty()) break;
    const std::string_view inside = trim(rest.substr(1, 4096));
    const bool is_object = rest[0] == '{' && (inside.empty() || inside[0] == '"' || inside[0] == '}' || lines == 0);
    if (is_object || (rest[0] == '[' && (inside.empty() || inside[0] == '{' || inside[0] == ']'))) return begin;
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.contains("\":") || line.contains("}")) break;  // The end of a record is no banner.
    begin += line.size();
  }
  return std::nullopt;
}

}  // namespace inferbudget
