#include "input/record.hpp"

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
  if (text == "NaN") return text;
  const double number = parse_number(text).value_or(NAN);
  if (std::isfinite(number)) return number;
  // As everywhere in JSON that has been read, NaN and the infinities are text.
  return std::string_view(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
}

void Record::learn(const JsonItem& item) {
  const JsonMember& root = *item.root;
  begin();
  own_.slots.clear();
  if (!item.is_object()) add("value", decoder_.value(root));
  for (const JsonMember* member = root.begin(); member != root.end(); member = member->end()) {
    add(decoder_.key(*member), Absent{});
    own_.slots.push_back(static_cast<std::size_t>(member - &root));
  }
  end();
  if (item.layout == 0) return;
  if (item.layout >= layouts_.size()) layouts_.resize(item.layout + 1);
  layouts_[item.layout] = std::make_unique<Fields>(Fields{own_.keys, own_.slots, new_shape()});
}

Value Record::whole() const {
  try {
    return decoder_.parse(root_->text);
  } catch (const Error&) {
    return Null{};
  }
}

void Record::begin(Json json) {
  begin();
  simdjson::dom::object object;
  if (json.get(object) != simdjson::SUCCESS) return add("value", value_of(json));
  for (const auto [key, value] : object) add(key, value_of(value));
}

void Record::end() {
  if (size_ == own_.keys.size() && own_.shape != 0) return;
  own_.keys.resize(size_);
  values_.resize(size_);
  own_.shape = new_shape();
}

void Record::rename(std::string_view key) {
  if (size_ == own_.keys.size()) {
    own_.keys.emplace_back();
    values_.emplace_back();
  }
  own_.keys[size_] = key;
  own_.shape = 0;
}

}  // namespace inferbudget
