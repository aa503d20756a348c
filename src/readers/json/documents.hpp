#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "collect/record_batch.hpp"
#include "readers/opened_file.hpp"

namespace inferbudget {

/// A JSON document on its way to the mapping engine.
struct Reshaping {
  const Value& json;
  /// The document's own fields, to which more may be added.
  Fields document;
  /// For records inside the document.
  Emit emit;
  /// The document only holds the records that were emitted.
  bool is_envelope = false;
  /// Keeps computed samples alive.
  std::deque<std::vector<double>> lists;
};
using Reshaper = void (*)(Reshaping&);

/// Where a document has records.
struct RecordList {
  Accessor records;
  /// They are the elements of one of its own members.
  bool is_flat = false;
  /// What tells them from those of its other lists.
  std::string_view label;
};
std::vector<RecordList> record_lists(const Value& document, const Mapping& mapping);

/// Takes JSON documents apart into the records that a format names.
class DocumentBatch final : public Batch {
 public:
  enum class Standing {
    one_of_many,
    /// The file's only document, in which `records: auto` looks for records.
    lone,
  };

  DocumentBatch(Collector& collector, Standing standing);

  void add(const Record& record) override;
  /// `read_elsewhere` is offered each list of records, and says whether it took it.
  void add_document(const Value& json, const std::function<bool(const RecordList&)>& read_elsewhere);
  void commit(std::size_t first_line) override { batch_.commit(first_line); }

 private:
  const Mapping& mapping_;
  Standing standing_;
  Reshaper reshape_;
  /// Each value is one record.
  bool is_flat_;
  RecordBatch batch_;
};

/// For the elements of one of a document's lists.
std::unique_ptr<Batch> element_batch(Collector& collector, const Value& document, std::string_view label);

}  // namespace inferbudget
