#pragma once

#include <optional>
#include <string_view>

#include "formats/record_batch.hpp"
#include "formats/tools/tools.hpp"

namespace inferbudget {

/// Takes JSON documents apart into the records that a format names.
class DocumentBatch final : public Batch<JsonItem> {
 public:
  enum class Role {
    /// One of many in its file.
    one_of_many,
    /// The file's only document, in which `records: auto` looks for records.
    lone,
    /// A record of a document too large to hold; `envelope` is the head of that document, and `list` the key.
    element,
  };

  DocumentBatch(Collector& collector, Role role, std::optional<Json> envelope = {}, std::string_view list = {});

  [[nodiscard]] bool wants(std::string_view key, std::size_t depth) const override { return batch_.wants(key, depth); }
  void add(const JsonItem& item) override;
  /// `is_envelope`: it is what is left of a document whose elements were added one by one.
  void add_document(Json json, bool is_envelope);
  void commit(std::size_t first_line) override { batch_.commit(first_line); }

 private:
  const Mapping& mapping_;
  Role role_;

  Reshaper reshape_;
  RecordBatch batch_;
  JsonDecoder decoder_;
  Record document_;
  Record record_;
};

}  // namespace inferbudget
