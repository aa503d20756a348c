// #       size    count   type  redop  root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
//     33554432  4194304 double    sum    -1   182.87  183.49  321.10      0   182.88  183.48  321.08      0
// Old versions have no root. Launchers prefix lines, mpirun's tag also lands inside rows, and NCCL's own log lines come
// between them. Only the footer shows that a test ran to its end.
#include <re2/re2.h>

#include <algorithm>

#include "formats/tools/tools.hpp"
#include "formats/value.hpp"
#include "model/error.hpp"

namespace inferbudget {
namespace {

class Log {
 public:
  Log(Stream& stream, const Emit& emit) : stream_(stream), emit_(emit) {}

  void read() {
    static const RE2 launcher(R"(^\s*\d+: |\[\d+,\d+\](\[[^\]]*\])?<std(out|err)>:)");
    static const RE2 nccl_log(R"(\S*:\d+:\d+ \[\d+\] .*)");
    stream_.for_each_line([&](std::string_view raw) {
      std::string line(raw);
      if (contains(line, ":")) RE2::GlobalReplace(&line, launcher, " ");
      if (contains(line, "NCCL")) RE2::Replace(&line, nccl_log, "");
      Strings words;
      for (const std::string_view word : split(trim(line), ' ')) {
        if (!word.empty()) words.emplace_back(word);
      }
      if (!words.empty()) words[0] == "#" ? read_comment(line, words) : read_row(words);
    });
    require_footer();
  }

 private:
  void require_footer() const {
    if (is_running_) {
      throw Error("{}:{}: the test that starts here did not finish: there is no 'Out of bounds values' line",
                  stream_.name(), start_);
    }
  }

  void read_comment(const std::string& line, const Strings& words) {
    if (contains(line, "Collective test starting:")) collective_ = replace_all(words.back(), "_perf", "");
    if (contains(line, " nThread ")) {
      require_footer();
      is_running_ = true;
      start_ = stream_.line();
      ranks_ = 0;
    }
    if (words.size() > 1 && words[1] == "Rank") ++ranks_;
    if (!contains(line, "Out of bounds values")) return;
    if (!partial_.empty()) throw Error("{}:{}: a row above is incomplete", stream_.name(), stream_.line());
    is_running_ = false;
    if (words.back() == "OK") return;
    begin_record();
    record_.add("wrong", 1.0);
    emit_(record_);
  }

  /// Another rank's output can break a row in two, so one that is short waits for its other half.
  void read_row(const Strings& words) {
    const auto is_cell = [](const std::string& word) { return parse_number(word) || word == "N/A"; };
    const bool starts = words.size() >= 3 && is_cell(words[0]) && is_cell(words[1]) && !is_cell(words[2]);
    if (!is_running_ || !(starts || (!partial_.empty() && std::ranges::all_of(words, is_cell)))) return;
    if (starts && !partial_.empty()) throw Error("{}:{}: the row above is incomplete", stream_.name(), stream_.line());
    partial_.insert(partial_.end(), words.begin(), words.end());
    if (partial_.size() < 11) return;
    const Strings row = std::exchange(partial_, {});
    const auto from_end = [&](std::size_t back) { return std::string_view(row[row.size() - back]); };
    begin_record();
    record_.add("size", std::string_view(row[0]));
    record_.add("type", std::string_view(row[2]));
    record_.add("time_us", from_end(8));
    record_.add("algbw_gb_s", from_end(7));
    record_.add("busbw_gb_s", from_end(6));
    record_.add("in_place_time_us", from_end(4));
    record_.add("in_place_busbw_gb_s", from_end(2));
    // The old layout has the largest rounding error here, which is no count.
    const auto wrong = [&](std::size_t back) {
      return contains(from_end(back), "e") ? 0 : number_in(from_end(back)).value_or(0);
    };
    record_.add("wrong", wrong(5) + wrong(1));
    if (!is_cell(row[3])) record_.add("redop", std::string_view(row[3]));
    emit_(record_);
  }

  void begin_record() {
    record_.begin();
    record_.line = stream_.line();
    if (!collective_.empty()) record_.add("collective", std::string_view(collective_));
    if (ranks_ > 0) record_.add("ranks", ranks_);
    // Without a name, the tests of one log are told apart by their order.
    if (collective_.empty() && last_start_ != start_) ++test_;
    if (collective_.empty()) record_.add("test", test_);
    last_start_ = start_;
  }

  Stream& stream_;
  const Emit& emit_;
  Record record_;
  Strings partial_;
  std::string collective_;
  double ranks_ = 0;
  double test_ = 0;
  std::size_t start_ = 0;
  std::size_t last_start_ = 0;
  bool is_running_ = false;
};

}  // namespace

void read_nccl_tests(Stream& stream, const Emit& emit) { Log(stream, emit).read(); }

}  // namespace inferbudget
