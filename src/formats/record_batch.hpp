#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/findings.hpp"
#include "formats/routes.hpp"
#include "formats/sample_log.hpp"
#include "input/pipeline.hpp"

namespace inferbudget {

/// One thread's share of a collector. It works out which series a record feeds, and remembers that for its like.
class RecordBatch final : public Batch<Record> {
 public:
  /// `is_nested`: the records that `wants` is asked about stand inside a document.
  explicit RecordBatch(Collector& collector, bool is_nested = false);

  [[nodiscard]] bool wants(std::string_view key, std::size_t depth) const override;
  void add(const Record& record) override;
  /// A record that is all there is in its file.
  void add_lone(const Record& document);
  /// The document around records that were added; `holders` are the fields that they stand in.
  void add_document(const Record& document, const Strings& holders);
  void commit(std::size_t first_line) override;

 private:
  const std::shared_ptr<const Plan>& plan_for(const Record& record, const Strings& holders);
  void change_shape(const Record& record);
  [[nodiscard]] bool has_too_many_routes() const;
  void weigh_document(const Record& document, bool has_records);

  /// Fills `route_` and `own_group_`, and itself notes whatever is wrong with the record. True if nothing is.
  bool find_route(const Record& record, bool is_document);
  bool route_tally(Route::Tap tap, GroupNumber group, const Record& record, bool is_document);
  void route_samples(Route::Tap tap, GroupNumber group, const Record& record);

  void follow(const Route& route, const Record& record);
  void tally(std::size_t query, GroupNumber group, const Record& record, bool is_document);
  void extract(std::size_t query, GroupNumber group, const Record& record);

  Collector& collector_;
  bool is_nested_;
  /// Those of the planner's that it has used, so that threads do not queue for them.
  std::unordered_map<std::string, std::shared_ptr<const Plan>> plans_;
  HashCache<std::unique_ptr<Layout>> layouts_;
  Routes routes_;
  bool asks_filters_ = false;
  Substance needed_ = Substance::none;

  /// About the present record. It has a layout only if it has slots.
  std::size_t shape_ = 0;
  const Plan* plan_ = nullptr;
  Layout* layout_ = nullptr;
  Health health_;
  Route route_;
  GroupNumber own_group_ = 0;
  /// One for each grouping, filled in when it is first needed.
  std::vector<std::optional<GroupNumber>> groups_;

  /// One for each query.
  std::vector<SampleLog> logs_;
  Findings findings_;
  Census census_;
};

}  // namespace inferbudget
