#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "collect/collector.hpp"
#include "collect/shape.hpp"
#include "parse/record.hpp"

namespace inferbudget {

/// One thread's share of a collector. Batches run side by side, and one may yet be thrown away, so nothing reaches the
/// collector before it commits.
class RecordBatch final : public Batch {
 public:
  explicit RecordBatch(Collector& collector);

  /// The records that follow stand inside this document; or, for an absent value, in none.
  void enter(const Value& document);
  void add(const Record& record) override { take(record, Standing::record, {}); }
  /// A record that is all there is in its file.
  void add_lone(const Record& document) { take(document, Standing::lone, {}); }
  /// The document around records that were added; `holders` are the fields that they stand in.
  void add_document(const Record& document, const Keys& holders) { take(document, Standing::document, holders); }
  void commit(std::size_t first_line) override;

 private:
  enum class Standing { record, lone, document };

  void take(const Record& record, Standing standing, const Keys& holders);
  void find_plan(const Record& record);
  void feed(const Record& record, bool is_warmup, bool is_document);
  void measure(const Plan::QueryPlan& query, const Record& record, Accumulator& into) const;
  Group& group_for(std::size_t grouping, const Record& record, bool is_document);
  Group& find_group(std::size_t grouping, const Record& record, bool is_document);
  void note_context(Group& group) const;
  void forget();

  Collector& collector_;
  Substance needed_ = Substance::none;
  Census census_;
  Shape record_shape_{collector_.asked, census_.fields};
  Shape document_shape_{collector_.asked, census_.fields};
  HashCache<std::unique_ptr<Plan>> plans_;

  /// The fields that a plan could use: the enclosing document's, and the present record's followed by those.
  Buffer<Value> document_row_;
  std::optional<Hash> document_key_;
  Buffer<Value> row_;
  const Plan* plan_ = nullptr;
  Hash plan_key_ = 0;
  Health health_;

  std::deque<Group> groups_;
  HashCache<Group*> by_key_;
  /// By their labels as written, each with its first accumulator so that both can be fetched at once.
  tsl::robin_map<Hash, std::pair<Group*, const Accumulator*>> by_writing_;
  std::vector<Group*> with_news_;
};

}  // namespace inferbudget
