#include "formats/recognise.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "formats/accessor.hpp"
#include "input/json_pointer.hpp"

namespace inferbudget {
namespace {

bool has_match(std::string_view text, const std::string& pattern) {
  thread_local std::map<std::string, RE2> compiled;
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()),
                           compiled.try_emplace(pattern, pattern, RE2::Latin1).first->second);
}

/// {benchmark: {measure: {value: 1}}} has no marker, so the shape must fit throughout.
bool is_bencher(const Record& first) {
  bool has_value = false;
  for (std::size_t i = 0; i < first.keys().size(); ++i) {
    const Value value = first[i];
    const Json* const benchmark = std::get_if<Json>(&value);
    if (benchmark == nullptr || !benchmark->is_object()) return false;
    for (const auto& measure : members_at(*benchmark, "")) {
      const auto fields = members_at(measure.value, "");
      const auto is_value = [](const auto& field) { return field.key.ends_with("value"); };
      if (!measure.value.is_object() || !std::ranges::all_of(fields, is_value)) return false;
      has_value = has_value || !fields.empty();
    }
  }
  return has_value;
}

bool is_trace(const Record& first) {
  const Strings& keys = first.keys();
  return !first.line && (is_one_of("traceEvents", keys) ||
                         (is_one_of("ph", keys) && (is_one_of("ts", keys) || is_one_of("pid", keys))));
}

}  // namespace

bool Recogniser::fits(const Mapping& mapping, std::string_view head, const Record* first, const Binder* binder) const {
  if (mapping.files.empty() && mapping.match.empty() && mapping.contains.empty()) return false;
  if (!mapping.match.empty() && first == nullptr) return false;
  const auto names_it = [&](const std::string& glob) {
    return path_matches(glob, path_) || path_matches(glob + ".gz", path_) || path_matches(glob + ".zst", path_);
  };
  if (!mapping.files.empty() && std::ranges::none_of(mapping.files, names_it)) return false;
  if (first != nullptr && !mapping.match.empty()) {
    for (const std::string& path : mapping.match) {
      const auto field = binder->field(path);
      if (!field || (!field->steps.empty() && std::holds_alternative<Absent>(field->first(*first)))) return false;
    }
  }
  return mapping.contains.empty() || has_match(head, mapping.contains);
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

const Mapping* Recogniser::by_fields(const Record& first, std::string_view head) const {
  const Binder binder(first.keys(), false);
  for (const Mapping& mapping : own_) {
    if (fits(mapping, head, &first, &binder)) return &mapping;
  }
  if (is_trace(first)) return &builtin_format("trace");
  for (const Mapping& mapping : builtin_formats()) {
    if (!mapping.match.empty() && fits(mapping, head, &first, &binder)) return &mapping;
  }
  return is_bencher(first) ? &builtin_format("bencher") : nullptr;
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
    if (contains(line, "\":") || contains(line, "}")) break;  // The end of a record is no banner.
    begin += line.size();
  }
  return std::nullopt;
}

}  // namespace inferbudget
