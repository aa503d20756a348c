#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "parse/value.hpp"

namespace inferbudget {

/// One JSON value, table row or log line. It lasts only for the call that it is handed to.
struct Record {
  Value whole;
  /// The line within its piece, from 0, for readers that know it.
  std::optional<std::size_t> line;
  /// The document's list that it stands in, if there are several.
  std::string_view list;
  /// False if its reader has seen that it holds no NaN or infinity.
  bool may_hold_nonfinite = true;
  /// True if its reader has seen that its keys are those of the record before.
  bool repeats_keys = false;

  [[nodiscard]] std::span<const Value> fields() const { return whole.members(); }
};

/// The fields of a record that a reader makes up. Their keys and texts have to outlive it.
class Fields {
 public:
  Fields() = default;
  explicit Fields(std::span<const Value> members) : members_(members.begin(), members.end()) {}

  void clear() { members_.clear(); }
  void add(std::string_view key, const Value& value) { members_.push_back(value.named(key)); }
  /// In place of any that has the key.
  void set(std::string_view key, const Value& value) {
    std::erase_if(members_, [&](const Value& member) { return member.key() == key; });
    add(key, value);
  }
  [[nodiscard]] Record record(std::optional<std::size_t> line = {}) const {
    return {{Value::Type::object, members_}, line};
  }

 private:
  std::vector<Value> members_;
};

/// Takes the records of one piece at a time. Each thread has its own.
class Batch {
 public:
  virtual ~Batch() = default;
  /// Runs beside other batches.
  virtual void add(const Record& record) = 0;
  /// Hands over what was added since the last call. Batches commit one at a time, in the order of the file.
  virtual void commit(std::size_t first_line) = 0;
};
using BatchMaker = std::function<std::unique_ptr<Batch>()>;

}  // namespace inferbudget
