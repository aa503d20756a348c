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
struct alignas(64) Group {
  [[nodiscard]] bool is_mixed(std::size_t field) const { return ((mixed >> field) & 1U) != 0; }
  void note(std::size_t field, const std::string& seen) {
    if (!context[field].empty() && context[field] != seen) mixed |= std::uint64_t{1} << field;
    context[field] = seen;
  }

  // What each record touches comes first, and fills one cache line.
  /// One for each of the grouping's queries.
  std::vector<Accumulator> found;
  /// In a batch: whether it has news, and the collector's group that takes them.
  bool has_news = false;
  bool has_new_context = false;
  Group* whole = nullptr;
  /// Stands for the context as the last record wrote it.
  Hash last_context = 0;
  /// A bit for each of the format's context fields on which the records disagree.
  std::uint64_t mixed = 0;

  Strings context;
  /// Stands for the next three.
  Hash key = 0;
  std::size_t grouping = 0;
  /// The record is a document around other records. Its values count only where those have none.
  bool is_document = false;
  Labels labels;
  Labels extras;
};

}  // namespace inferbudget
