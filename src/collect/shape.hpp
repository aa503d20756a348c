#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/hash.hpp"
#include "mapping/accessor.hpp"
#include "parse/record.hpp"

namespace inferbudget {

/// Picks out the fields that a plan could use. Records that differ only in other fields have one shape, and one plan.
class Shape {
 public:
  /// New keys are added to `seen`.
  Shape(const Binder::Asked& asked, std::set<std::string>& seen) : asked_(asked), seen_(seen) {}

  /// Fills `row` with those of its fields, and returns what stands for their keys.
  Hash pick(const Record& record, Buffer<Value>& row);

 private:
  struct Key {
    std::string text;
    bool is_asked;
  };

  void change_to(std::span<const Value> fields);

  const Binder::Asked& asked_;
  std::set<std::string>& seen_;
  HashCache<Key> known_;
  /// Of the last record.
  std::vector<std::string_view> keys_;
  std::vector<std::size_t> picked_;
  Hash hash_ = 0;
};

}  // namespace inferbudget
