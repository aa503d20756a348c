#include "input/record.hpp"

#include <fast_float/fast_float.h>

#include <atomic>
#include <cmath>

#include "model/error.hpp"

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

Json JsonDecoder::parse(std::string_view text) {
  for (const auto& [start, json] : parsed_) {
    if (start == text.data()) return json;
  }
  if (parsed_.size() == parsers_.size()) parsers_.emplace_back();
  Json json;
  if (parsers_[parsed_.size()].parse_padded(text, json) != simdjson::SUCCESS)
    throw Error("a string has an escape that is not valid");
  return parsed_.emplace_back(text.data(), json).second;
}

Value JsonDecoder::decode(std::string_view text) {
  if (text[0] == '"' || text[0] == '{' || text[0] == '[') return value_of(parse(text));
  const double number = parse_number(text).value_or(NAN);
  // As everywhere in JSON that has been read, NaN and the infinities are text.
  return std::isfinite(number) ? Value(number)
                               : std::string_view(std::isnan(number) ? "NaN"
                                                  : number > 0       ? "Infinity"
                                                                     : "-Infinity");
}

void Record::assign(const JsonItem& item) {
  decoder_.reset();
  const JsonMember& root = *item.root;
  if (!item.repeats_shape || members_.empty() || members_[0] != root.begin()) {
    begin();
    if (!item.is_object()) add("value", decoder_.value(root));
    for (const JsonMember* member = root.begin(); member != root.end(); member = member->end()) {
      add(size_ < keys_.size() && keys_[size_] == member->key ? member->key : decoder_.key(*member), Absent{});
      members_.push_back(member);
    }
    end();
  }
  may_hold_nonfinite_ = item.has_nonfinite;
}

double Record::plain_number(std::size_t index) const {
  const std::string_view text = !cells_.empty() ? cells_[index] : !members_.empty() ? members_[index]->text : "";
  const fast_float::parse_options options(fast_float::chars_format::general, decimal == Decimal::point   ? '.'
                                                                             : decimal == Decimal::comma ? ','
                                                                                                         : '\n');
  double number = NAN;
  const char* const end = text.data() + text.size();
  return fast_float::from_chars_advanced(text.data(), end, number, options).ptr == end ? number : NAN;
}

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
