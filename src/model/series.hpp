#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/output.hpp"
#include "model/profile.hpp"
#include "model/query.hpp"

namespace inferbudget {

using Labels = std::map<std::string, std::string>;

/// The value of a label whose field is null or absent.
constexpr std::string_view kNoLabel = "none";

/// "batch=8, rank=0".
std::string describe(const Labels& labels);
/// See Hash.
std::uint64_t hash_of(const Labels& labels);
/// With hashes for all that is not known to be a name.
Labels shown_labels(Labels labels);

/// A field of an artifact's records, for `inspect` and `init`.
struct FieldSurvey {
  std::string path;
  std::size_t numbers = 0;
  double min = 0;
  double max = 0;
  double sum = 0;
  /// Its distinct values, if they are few and fit to show.
  Strings values;
};

/// What an artifact has of a field and a value that a filter names.
struct Sighting {
  bool has_field = false;
  bool has_value = false;
  /// A few of the values that the field has, or else of the keys beside its place.
  std::set<std::string, std::less<>> others;
};

/// One artifact.
struct Source {
  std::string path;
  std::string format;
  std::size_t records = 0;
  /// The selections that were looked for in it, found or not.
  std::vector<Selection> selections;
  /// What was dropped or ignored.
  Strings notes;
  std::optional<Profile> profile;
  /// The names of its top-level fields. Not stored.
  Strings fields;
  std::vector<FieldSurvey> survey;
  /// By field and value. Not stored.
  std::map<std::pair<std::string, std::string>, Sighting> sightings;
  /// The tool decides how many samples to take, so their number says nothing of the work.
  bool is_adaptive = false;
  /// The fingerprint of the `formats:` or `trace:` settings under which it was read; empty for none.
  std::string definitions;
};

struct Tokens {
  std::optional<double> prompt;
  std::optional<double> output;
};

/// The percentiles that every series keeps. Part of the snapshot format.
constexpr auto kGrid = std::to_array<double>(
    {0, 0.1, 1, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 99, 99.9, 100});
/// A run is cut into at most this many consecutive blocks to see how it drifts.
constexpr std::size_t kBlocks = 8;

/// What is kept of one metric's samples under one set of labels. The gate sees nothing else, so a snapshot of it gives
/// the artifacts' verdict.
struct Series {
  std::shared_ptr<const Source> source;
  Selection selection;
  Metric metric;
  /// What was measured: the load, the rank, the budget's `by`.
  Labels labels;
  /// What it was measured on, as the format names it: the model, the device.
  Labels context;
  /// Other short text fields. Like the context, they join the identity only where series would collide.
  Labels extras;
  Kind kind = Kind::number;
  /// Finite samples, or 0 where a summary does not say.
  std::size_t count = 0;
  std::size_t nonfinite = 0;
  std::map<Stat, double> stats;
  /// Every sample, sorted, if there are no more than kGrid has points; else the quantiles at kGrid. Empty for
  /// summaries.
  std::vector<double> quantiles;
  /// A budgeted statistic within each block of the run, in order.
  std::map<Stat, std::vector<double>> blocks;
  /// The mean of each stage that adds up to the metric.
  std::vector<Part> stages;
  /// Where the first NaN or failure is, and how far they spread.
  Strings findings;
  /// Why the series cannot be judged, if so.
  std::string problem;
  /// It has no samples because every request failed.
  bool all_failed = false;
  /// The mean for a request, where the artifact says.
  Tokens tokens;
  /// The answers, for `accuracy` and for metrics that compare them. Those get their samples from the comparison.
  std::shared_ptr<const std::vector<Output>> outputs;
  /// There was nothing to compare the outputs with. Not stored.
  bool lacks_reference = false;
  /// Why they could not be compared with it. Not stored.
  std::string mismatch;
  /// The same statistic between the baseline's own runs, where that breaks the budget too. Not stored.
  std::optional<double> among_baselines;

  /// The exact statistic, if the series has it.
  [[nodiscard]] std::optional<double> value(Stat stat) const;
  [[nodiscard]] bool is_comparison() const { return outputs && metric.compares_outputs(); }
  /// Every sample is 0 or 1.
  [[nodiscard]] bool is_boolean() const;
};

/// One repetition of a benchmark: all the files given together.
struct Run {
  /// The path given, or the commit recorded.
  std::string name;
  std::vector<std::shared_ptr<const Source>> sources;
  std::vector<Series> series;
  /// Files that are broken.
  Strings problems;
  Strings passed_over;
  /// For a recorded run: the budget file that gated it.
  std::string budget_path;
};

/// NumPy's default (linear) quantile of sorted values.
double quantile_of_sorted(std::span<const double> sorted, double percent);

}  // namespace inferbudget
