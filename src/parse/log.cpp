#include "parse/log.hpp"

#include <re2/re2.h>

#include <deque>
#include <map>
#include <utility>

namespace inferbudget {
namespace {

/// Each parser compiles its own, because threads that share an RE2 contend for its cache.
struct LinePattern {
  explicit LinePattern(const std::string& pattern)
      : regex(pattern, RE2::Latin1), groups(static_cast<std::size_t>(regex.NumberOfCapturingGroups()) + 1) {}

  bool match(std::string_view line, Fields& fields) {
    const re2::StringPiece text(line.data(), line.size());
    if (!regex.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size())))
      return false;
    fields.clear();
    for (const auto& [number, name] : names) {
      const re2::StringPiece group = groups[static_cast<std::size_t>(number)];
      fields.add(name, {Value::Type::cell, std::string_view(group.data(), group.size())});
    }
    return true;
  }

  RE2 regex;
  const std::map<int, std::string>& names = regex.CapturingGroupNames();
  std::vector<re2::StringPiece> groups;
};

class LineParser final : public PieceParser {
 public:
  LineParser(const Strings& patterns, std::unique_ptr<Batch> batch, std::size_t& unmatched)
      : patterns_(patterns.begin(), patterns.end()), batch_(std::move(batch)), all_unmatched_(unmatched) {}

  void parse(const Piece& piece) override {
    std::string_view text = piece.text();
    const bool has_returns = text.contains("\r");
    for (std::size_t lines = 0; !text.empty();) {
      // A progress bar starts its line again with a carriage return, and each state is a line here.
      std::string_view line = text.substr(0, text.find('\n'));
      line = has_returns ? line.substr(0, line.find('\r')) : line;
      const std::size_t number = lines;
      lines += text.substr(line.size()).starts_with('\n') ? 1 : 0;
      text.remove_prefix(std::min(text.size(), line.size() + 1));
      if (line.empty()) continue;
      const bool matches = std::ranges::any_of(patterns_, [&](LinePattern& one) { return one.match(line, fields_); });
      matches ? batch_->add(fields_.record(number)) : void(++unmatched_);
    }
  }

  void merge(const Piece& /*piece*/, std::size_t first_line) override {
    batch_->commit(first_line);
    all_unmatched_ += std::exchange(unmatched_, 0);
  }

 private:
  std::deque<LinePattern> patterns_;
  std::unique_ptr<Batch> batch_;
  Fields fields_;
  std::size_t& all_unmatched_;
  std::size_t unmatched_ = 0;
};

}  // namespace

std::size_t read_log(Stream& stream, const Strings& patterns, const Pacing& pacing, const BatchMaker& make_batch) {
  std::size_t unmatched = 0;
  run_pipeline(
      stream, pacing, [](std::string_view text) { return text.rfind('\n') + 1; },
      [&] { return std::make_unique<LineParser>(patterns, make_batch(), unmatched); });
  return unmatched;
}

}  // namespace inferbudget
