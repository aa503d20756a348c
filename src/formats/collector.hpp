#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/plan.hpp"
#include "formats/survey.hpp"
#include "input/pipeline.hpp"

namespace inferbudget {

/// The records of a file that share their labels.
struct Group {
  std::size_t grouping = 0;
  /// One for each query, made when it is first needed.
  std::vector<std::unique_ptr<Accumulator>> accumulators;
  /// Records with no failure and no NaN that the unfiltered tallies have yet to count as attempts.
  double routine_records = 0;
  /// The record is a document around other records. Its values count only where those have none.
  bool is_document = false;
  /// An empty value means that the records disagree.
  Labels context;
  Labels labels;
  Labels extras;

  Accumulator& accumulator(std::size_t query) {
    if (query >= accumulators.size()) accumulators.resize(query + 1);
    if (!accumulators[query]) accumulators[query] = std::make_unique<Accumulator>();
    return *accumulators[query];
  }
};

/// The mapping engine: turns one file's records into series, for any format.
class Collector {
 public:
  Collector(const Mapping& mapping, std::vector<Query> queries, std::string file, bool survey);

  [[nodiscard]] const Mapping& mapping() const { return mapping_; }
  [[nodiscard]] const std::vector<Query>& queries() const { return queries_; }

  /// Once every batch has committed: the series, and in `source` what was read and left out.
  std::vector<Series> finish(const std::shared_ptr<Source>& source, std::size_t threads);

 private:
  friend class RecordBatch;
  struct Counts {
    std::size_t records = 0;
    std::size_t skipped = 0;
    std::size_t warmup = 0;
    std::size_t failed = 0;
  };

  Group& group_like(const Group& seen);
  void count_routine_records(Group& group) const;
  void note_left_out(Source& source) const;

  const Mapping& mapping_;
  std::vector<Query> queries_;
  std::vector<std::size_t> groupings_;
  std::string file_;
  bool surveys_;
  std::deque<Group> groups_;
  std::unordered_map<std::string, Group*> index_;
  Counts counts_;
  std::set<std::string> fields_;
  Survey survey_;
};

/// One thread's share of a collector.
class RecordBatch final : public Batch<Record> {
 public:
  explicit RecordBatch(Collector& collector) : collector_(collector) {}

  void add(const Record& record) override { add(record, false, no_holders_); }
  /// The document around records that were added; `holders` are the fields that they stand in.
  void add_document(const Record& document, const Strings& holders) { add(document, true, holders); }
  void commit(std::size_t first_line) override;

 private:
  struct LocalGroup {
    bool is_touched = false;
    /// A tally of its own has something to hand over.
    bool has_tally = false;
    Group* shared = nullptr;
    Group group;
    std::string context_key;
    /// A bit for each context field in which the records have disagreed.
    std::uint64_t mixed_context = 0;
  };

  void add(const Record& record, bool is_document, const Strings& holders);
  void add_to_query(const Plan& plan, std::size_t index, const Record& record, bool is_document);
  const Plan& plan_for(const Record& record, bool is_document, const Strings& holders);
  LocalGroup& group_for(const Plan& plan, std::size_t grouping, const Record& record, bool is_document);
  void note_context(const Plan& plan, const Record& record, LocalGroup& local);

  Collector& collector_;
  std::unordered_map<std::string, Plan> plans_;
  const Plan* plan_ = nullptr;
  std::size_t plan_shape_ = 0;
  std::unordered_map<std::string, LocalGroup> groups_;
  /// For each grouping, the last record's key and group, which the next record mostly shares.
  std::vector<std::pair<std::string, LocalGroup*>> recent_;
  std::vector<LocalGroup*> touched_;
  /// For each grouping, the present record's group once it has been looked up.
  std::vector<LocalGroup*> current_;
  std::string key_;
  const Strings no_holders_;
  Health health_;
  Collector::Counts counts_;
  std::set<std::string> fields_;
  Survey survey_;
};

}  // namespace inferbudget
