#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/metric.hpp"

namespace inferbudget {

/// A field that has one of these values or globs. `true` stands for any value that is set, `null` for none.
struct Condition {
  std::string field;
  Strings patterns;
  bool negated = false;
};

/// Holds where all of its conditions do.
using Filter = std::vector<Condition>;

/// "batch=1|8, phase!=warmup", the same for filters that differ only in order.
std::string describe(const Filter& filter);

/// Whether a glob matches the path, or its end from any folder on.
bool path_matches(std::string_view glob, std::string_view path);

/// The files and records that a budget is about.
struct Scope {
  /// File globs and format names; empty for every artifact.
  Strings from;
  Filter where;

  [[nodiscard]] bool admits(std::string_view path, std::string_view format) const;
};

/// Which samples a query takes from a file. Snapshots store it.
struct Selection {
  /// For people: "ttft by batch where case=a|b". Two selections can read alike.
  std::string text;
  /// Differs between any two. Snapshots from before release 1.3 have none, and go by their text.
  std::string id;

  auto operator<=>(const Selection&) const = default;
};

/// Which outputs to compare, and how.
struct Pairing {
  /// A path; in a tensor file, a glob of names. Empty for the format's own.
  std::string field;
  Strings pair_by;
  std::optional<double> atol;
  std::optional<double> rtol;
  std::size_t top_k = 0;
  /// A path; empty for the newest baseline run.
  std::string reference;

  /// Empty if all is as by default.
  [[nodiscard]] std::string describe() const;
};

/// What to read from each artifact.
struct Query {
  Metric metric;
  Scope scope;
  Strings by;
  std::string span;
  /// For a field whose name has no unit.
  std::optional<Unit> unit;
  /// Records to leave out, because another budget answers for them.
  std::vector<Scope> unless;
  /// Statistics to compute exactly, beyond those that every series has.
  std::set<Stat> stats;
  /// Also look for the stages that add up to the metric.
  bool with_stages = false;
  /// Also find how the statistics drift within the run. Memory always has that.
  bool with_blocks = false;
  /// A count of 0 will pass a check, so a file with nothing in it must not give one.
  bool needs_evidence = false;
  Pairing pairing;

  [[nodiscard]] Selection selection() const;
};

/// All of a metric, unfiltered.
inline Query whole(Metric metric) { return {.metric = std::move(metric)}; }

}  // namespace inferbudget
