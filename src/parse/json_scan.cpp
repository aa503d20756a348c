#include "parse/json_scan.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/limits.hpp"

namespace inferbudget {
namespace {

constexpr auto kIsMark = [] {
  std::array<bool, 256> marks{};
  for (const char c : std::string_view("\"\\{}[]")) marks.at(static_cast<unsigned char>(c)) = true;
  return marks;
}();

bool ends_with_key(std::string_view text, std::string_view key) {
  text = trim_end(text);
  return text.ends_with(':') && trim_end(text.substr(0, text.size() - 1)).ends_with(fmt::format("\"{}\"", key));
}

/// An answer that was cut between the halves of a pair has only one, which becomes the replacement character.
bool mend_surrogates(std::span<char> text) {
  static const RE2 escape(R"((?is)\\(?:ud[89ab]..\\ud[c-f]..|u(d[89a-f][0-9a-f]{2})|.))", RE2::Latin1);
  bool is_mended = false;
  re2::StringPiece rest(text.data(), text.size());
  for (re2::StringPiece half; RE2::FindAndConsume(&rest, escape, &half);) {
    if (half.empty()) continue;
    std::ranges::copy(std::string_view("fffd"), text.begin() + (half.data() - text.data()));
    is_mended = true;
  }
  return is_mended;
}

/// Copies an object's text, but for the bulk of its long lists.
class Outliner {
 public:
  Outliner(Stream stream, std::size_t long_bytes) : ahead_(std::move(stream)), long_bytes_(long_bytes) {}

  /// False if it stopped at the key.
  bool copy(std::string_view stop_at) {
    while (true) {
      const std::string_view chunk = ahead_.peek(std::size_t{64} * 1024);
      if (chunk.empty()) throw Error(start_, "this record is cut short, or lacks a quote or bracket");
      std::string_view rest = chunk;
      bool is_stop = false;
      do {
        const std::string_view before = rest;
        const char bracket = scanner_.take_bracket(rest);
        offset_ += before.size() - rest.size();
        if (!is_skipping_) text.append(before.substr(0, before.size() - rest.size()));
        if (bracket == '[' && scanner_.depth() == 2) is_stop = ends_with_key({text.data(), text.size() - 1}, stop_at);
        if (bracket != 0 && scanner_.depth() <= 2) note(bracket, chunk.substr(0, chunk.size() - rest.size()));
        if (scanner_.depth() > limits::kJsonDepth)
          throw Error(start_, "this record is nested more than {} levels deep", limits::kJsonDepth);
      } while (!rest.empty() && scanner_.depth() > 0 && !is_stop);
      if (text.size() > limits::kRecordBytes) refuse_long_record(start_.file);
      ahead_.skip(chunk.size() - rest.size());
      if (is_stop || scanner_.depth() == 0) return !is_stop;
    }
  }

  /// Whether only white space is left.
  bool is_at_end() {
    std::string_view chunk;
    while (!(chunk = ahead_.peek(4096)).empty() && trim(chunk).empty()) ahead_.skip(chunk.size());
    return chunk.empty();
  }

  Value parse(JsonParser& parser) {
    try {
      return parser.parse(std::move(text), start_);
    } catch (const Error& error) {
      std::size_t line = error.place.line;
      for (const auto& [from, to] : skipped_lines_) line += line >= from ? to - from : 0;
      throw Error(Place{start_.file, line}, "{}", error.cause);
    }
  }

  [[nodiscard]] std::size_t offset() const { return offset_; }

  std::string text;
  /// `member` counts lists only.
  std::vector<JsonOutline::LongList> long_lists;

 private:
  /// `scanned` is the chunk up to here.
  void note(char bracket, std::string_view scanned) {
    const auto line = [&] { return ahead_.line() + count_bytes(scanned, '\n'); };
    if (bracket == '[' && scanner_.depth() == 2) {
      list_ = {lists_++, offset_ - 1};
      list_start_ = text.size();
    } else if (bracket == '}' && scanner_.depth() == 2 && !is_skipping_ && offset_ - list_.begin > long_bytes_) {
      const std::string_view elements = std::string_view(text).substr(list_start_);
      is_skipping_ = trim(elements).starts_with('{');
      if (!is_skipping_) return;
      list_.line = line() - count_bytes(elements, '\n');
      skipped_lines_.emplace_back(line(), 0);
    } else if (scanner_.depth() == 1 && std::exchange(is_skipping_, false)) {
      text += bracket;
      skipped_lines_.back().second = line();
      long_lists.emplace_back(list_).end = offset_;
    }
  }

  Stream ahead_;
  Place start_{ahead_.name(), ahead_.line()};
  std::size_t long_bytes_;
  JsonScanner scanner_;
  std::size_t offset_ = 0;
  std::size_t lists_ = 0;
  JsonOutline::LongList list_;
  std::size_t list_start_ = 0;
  bool is_skipping_ = false;
  std::vector<std::pair<std::size_t, std::size_t>> skipped_lines_;
};

}  // namespace

char JsonScanner::take_bracket(std::string_view& text) {
  const char* const end = text.data() + text.size();
  const char* at = text.data() + (!text.empty() && std::exchange(is_escaped_, false) ? 1 : 0);
  for (bool in_string = in_string_;; ++at) {
    at = std::find_if(at, end, [](char c) { return kIsMark[static_cast<unsigned char>(c)]; });
    if (at == end || (!in_string && *at != '"' && *at != '\\')) {
      in_string_ = in_string;
      break;
    }
    if (*at == '"') in_string = !in_string;
    if (*at == '\\' && in_string) at + 1 == end ? void(is_escaped_ = true) : void(++at);
  }
  text = {at == end ? end : at + 1, end};
  if (at == end) return 0;
  depth_ = *at == '{' || *at == '[' ? depth_ + 1 : std::max(depth_, 1UZ) - 1;
  return *at;
}

bool mend_json(std::span<char> text) {
  bool is_mended = mend_surrogates(text);
  JsonScanner scanner;
  for (std::string_view rest(text); !rest.empty();) {
    const char bracket = scanner.take_bracket(rest);
    if (bracket != '}' && bracket != ']') continue;
    const std::string_view before = trim_end({text.data(), rest.data() - 1});
    if (!before.ends_with(',')) continue;
    text[before.size() - 1] = ' ';
    is_mended = true;
  }
  return is_mended;
}

JsonOutline outline_json(Stream stream, JsonParser& parser, std::size_t long_bytes, std::string_view stop_at) {
  Outliner outliner(std::move(stream), long_bytes);
  JsonOutline outline;
  if (outliner.copy(stop_at)) {
    outline.is_alone = outliner.is_at_end();
  } else {
    outline.before_stop = outliner.text.substr(0, outliner.text.size() - 1);
    outline.stop_offset = outliner.offset() - 1;
    outliner.text += "]}";
  }
  outline.object = outliner.parse(parser);
  std::vector<std::size_t> lists;
  for (const Value& member : outline.object.members()) {
    if (member.is_list()) lists.push_back(static_cast<std::size_t>(&member - outline.object.members().data()));
  }
  outline.long_lists = std::move(outliner.long_lists);
  for (JsonOutline::LongList& list : outline.long_lists) list.member = lists.at(list.member);
  return outline;
}

}  // namespace inferbudget
