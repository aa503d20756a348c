#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "collect/group.hpp"
#include "collect/substance.hpp"
#include "collect/survey.hpp"

namespace inferbudget {

/// What has been read, whatever the queries.
struct Census {
  static constexpr std::size_t kMostFields = 1000;

  std::size_t records = 0;
  std::size_t skipped = 0;
  std::size_t warmup = 0;
  std::size_t failed = 0;
  /// Whether any record has a request's time, and an answer.
  bool is_timed = false;
  bool is_answered = false;
  /// One for each of the plans' probes.
  std::vector<Sighting> sightings;
  /// The most that a record holds, as far as a query needs to know.
  Substance substance = Substance::none;
  std::set<std::string> fields;
  Survey survey;

  /// Takes over a later piece's counts.
  void absorb(Census& later);
};

/// The mapping engine: turns one file's records into series, for any format. Records come through a RecordBatch.
class Collector {
 public:
  Collector(const Mapping& format, std::vector<Query> wanted, bool takes_survey);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  /// For the batch that commits: takes over a group's news. Series are listed in the order in which they first came.
  void absorb(Group& later, std::size_t first_line);
  /// Once every batch has committed: the series, and in `source` what was read and left out.
  std::vector<Series> finish(const std::shared_ptr<Source>& source, std::size_t threads);

  const Mapping& mapping;
  const std::vector<Query> queries;
  const std::vector<Grouping> groupings;
  /// The keys that a plan could use.
  const Binder::Asked asked;
  const bool surveys;
  Census census;

 private:
  std::deque<Group> groups_;
  HashCache<Group*> by_key_;
};

}  // namespace inferbudget
