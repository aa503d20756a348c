#include "collect/shape.hpp"

#include <algorithm>

#include "collect/collector.hpp"

namespace inferbudget {

Hash Shape::pick(const Record& record, Buffer<Value>& row) {
  const Row fields = record.fields();
  const auto is_same = [](const Value& field, std::string_view key) { return same_text(field.key(), key); };
  if (!record.repeats_keys && !std::ranges::equal(fields, keys_, is_same)) change_to(fields);
  row.resize(picked_.size());
  std::ranges::transform(picked_, row.begin(), [&](std::size_t index) { return fields[index]; });
  return hash_;
}

void Shape::change_to(std::span<const Value> fields) {
  if (known_.size() > 10'000) known_.clear();
  keys_.clear();
  picked_.clear();
  hash_ = 0;
  for (const Value& field : fields) {
    const Hash hash = hash_onto(0, field.key());
    const auto [entry, is_new] = known_.try_emplace(hash);
    if (is_new) entry->second = {std::string(field.key()), asked_.includes(field.key())};
    if (is_new && seen_.size() < Census::kMostFields) seen_.emplace(field.key());
    if (entry->second.is_asked) {
      picked_.push_back(keys_.size());
      hash_ = hash_bytes(hash_, hash);
    }
    keys_.emplace_back(entry->second.text);
  }
}

}  // namespace inferbudget
