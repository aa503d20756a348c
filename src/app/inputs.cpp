#include "app/inputs.hpp"

#include <chrono>
#include <mutex>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/parallel.hpp"
#include "io/decode.hpp"
#include "readers/snapshot/snapshot.hpp"

namespace inferbudget {
namespace {

using Clock = std::chrono::steady_clock;

/// Appears after a moment, and leaves no trace.
class ProgressBar {
 public:
  explicit ProgressBar(std::ostream& stream) : stream_(stream) {}
  ~ProgressBar() {
    if (is_shown_) stream_ << "\r\x1b[K" << std::flush;
  }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(std::size_t done, std::size_t total) {
    const std::scoped_lock lock(mutex_);
    if (Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    is_shown_ = true;
    stream_ << "\r\x1b[Kreading ";
    constexpr std::size_t kWidth = 30;
    for (std::size_t i = 0; done <= total && i < kWidth; ++i) stream_ << (i * total < done * kWidth ? "█" : "░");
    stream_ << ' ' << format_quantity(static_cast<double>(done) / limits::kMiB, Kind::memory, 3) << std::flush;
  }

 private:
  std::ostream& stream_;
  std::mutex mutex_;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(250);
  bool is_shown_ = false;
};

}  // namespace

BudgetFile load_budgets(const Options& options) {
  const std::string path = options.budget.empty() ? std::string(kDefaultBudget) : options.budget;
  if (std::error_code unreadable; path != "-" && !std::filesystem::exists(path, unreadable) && !unreadable) {
    throw Error(Place{path}, "there is no such budget file; inferbudget init PATH writes one");
  }
  return parse_budget_file(path, std::string(open_text(path).peek(limits::kYamlBytes + 1)));
}

BudgetFile load_budgets_if_any(const Options& options) {
  return options.budget.empty() && !std::filesystem::exists(kDefaultBudget) ? BudgetFile() : load_budgets(options);
}

std::size_t threads_for(const Options& options) { return options.threads > 0 ? options.threads : usable_cores(); }

Run read_with_progress(const Strings& paths, Reading reading, const Options& options, Console& console) {
  ProgressBar bar(console.err);
  reading.pacing.threads = threads_for(options);
  if (console.err_is_terminal) reading.progress = [&](std::size_t done, std::size_t total) { bar.update(done, total); };
  return read_run(paths, reading);
}

Run read_reference(const std::string& path, const BudgetFile& budgets, const Options& options, Console& console) {
  Reading reading = budgets.reading();
  std::erase_if(reading.queries, [&](const Query& query) { return query.pairing.reference != path; });
  // A budget's `from` is about the run's files.
  for (Query& query : reading.queries) query.scope.from.clear();
  const std::filesystem::path beside = std::filesystem::path(budgets.path).parent_path() / path;
  Run run = read_with_progress({std::filesystem::exists(beside) ? beside.string() : path}, reading, options, console);
  if (!run.problems.empty()) throw Error("the reference cannot be read: {}", join(run.problems, "\n"));
  return run;
}

std::string snapshot_of(const Options& options, Console& console) {
  Reading reading = load_budgets_if_any(options).reading();
  reading.everything = true;
  const Run run = read_with_progress(options.paths, reading, options, console);
  if (!run.problems.empty()) throw Error("{}", join(run.problems, "\n"));
  if (run.series.empty()) throw Error(Place{run.name}, "nothing was measured here");
  return write_snapshot(run);
}

}  // namespace inferbudget
