#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "collect/accumulator.hpp"

namespace inferbudget {

/// Queries with the same `by`, which split records alike.
struct Grouping {
  Strings by;
  std::vector<const Query*> queries;
};

/// The records of a file that share their labels under one grouping. A batch has its own, and the collector all of
/// them.
struct Group {
  /// One of the format's context fields.
  struct Context {
    void note(const std::string& seen) {
      is_mixed = is_mixed || (!label.empty() && label != seen);
      label = seen;
    }

    std::string label;
    /// The records disagree.
    bool is_mixed = false;
    /// As the last record wrote it.
    std::string written;
  };

  /// One for each of the grouping's queries.
  std::vector<Accumulator> found;
  std::vector<Context> context;
  /// In a batch: whether it has news, and the collector's group that takes them.
  bool has_news = false;
  bool has_new_context = false;
  Group* whole = nullptr;

  /// Stands for the next three.
  Hash key = 0;
  std::size_t grouping = 0;
  /// The record is a document around other records. Its values count only where those have none.
  bool is_document = false;
  Labels labels;
  Labels extras;
};

}  // namespace inferbudget
