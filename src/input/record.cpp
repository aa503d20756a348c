#include "input/record.hpp"

#include <atomic>

namespace inferbudget {
namespace {

/// Threads take shape numbers in blocks, so that records whose keys keep changing do not contend for them.
std::size_t new_shape() {
  constexpr std::size_t kBlock = 1U << 20U;
  static std::atomic<std::size_t> taken = 0;
  thread_local std::size_t next = 0;
  if (next % kBlock == 0) next = taken += kBlock;
  return next++;
}

}  // namespace

void Record::begin(Json json) {
  begin();
  simdjson::dom::object object;
  if (json.get(object) != simdjson::SUCCESS) return add("value", value_of(json));
  for (const auto [key, value] : object) add(key, value_of(value));
}

void Record::end() {
  if (size_ == keys_.size() && shape_ != 0) return;
  keys_.resize(size_);
  values_.resize(size_);
  shape_ = new_shape();
}

void Record::rename(std::string_view key) {
  if (size_ == keys_.size()) {
    keys_.emplace_back();
    values_.emplace_back();
  }
  keys_[size_] = key;
  shape_ = 0;
}

}  // namespace inferbudget
