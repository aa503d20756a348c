#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "formats/column.hpp"
#include "formats/planner.hpp"
#include "formats/substance.hpp"
#include "formats/survey.hpp"
#include "model/hash.hpp"

namespace inferbudget {

/// The records of a file that share their labels.
struct Group {
  /// The record is a document around other records. Its values count only where those have none.
  bool is_document = false;
  Labels labels;
  Labels extras;
  /// An empty value means that the records disagree.
  Labels context;
};

/// What has been read, whatever the queries.
struct Census {
  std::size_t records = 0;
  std::size_t skipped = 0;
  std::size_t warmup = 0;
  std::size_t failed = 0;
  /// The most that a record holds, as far as a query needs to know.
  Substance substance = Substance::none;
  std::set<std::string> fields;
  Survey survey;

  void add_fields(const Strings& keys);
  /// Takes over a later piece's counts.
  void absorb(Census& later);
};

/// The mapping engine: turns one file's records into series, for any format. Records come through a RecordBatch.
class Collector {
 public:
  Collector(const Mapping& mapping, std::vector<Query> queries, Planners& planners, std::string file, bool surveys);

  [[nodiscard]] const Mapping& mapping() const { return mapping_; }
  [[nodiscard]] const std::vector<Query>& queries() const { return queries_; }
  [[nodiscard]] Planner& planner() const { return planner_; }
  [[nodiscard]] bool surveys() const { return surveys_; }

  /// These are for the batch that commits. `key` stands for the group's labels, and series are listed in the order in
  /// which their groups were first admitted.
  GroupId admit(Hash key, Group&& group);
  Labels& context(GroupId group) { return groups_[group].context; }
  Column& column(std::size_t query) { return columns_[query]; }

  /// Once every batch has committed: the series, and in `source` what was read and left out.
  std::vector<Series> finish(const std::shared_ptr<Source>& source, std::size_t threads);

  Census census;

 private:
  [[nodiscard]] std::vector<GroupId> groups_with_series(std::size_t query) const;

  const Mapping& mapping_;
  std::vector<Query> queries_;
  Planner& planner_;
  std::string file_;
  bool surveys_;
  std::vector<Column> columns_;
  std::deque<Group> groups_;
  HashCache<GroupId> ids_;
};

}  // namespace inferbudget
