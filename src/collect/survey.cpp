#include "collect/survey.hpp"

#include <algorithm>
#include <cmath>

#include "base/privacy.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostValues = 16;
constexpr std::size_t kMostChildren = 300;
constexpr std::size_t kDeepest = 3;

}  // namespace

Survey* Survey::child(std::string_view key, std::size_t hint) {
  if (hint < children_.size() && children_[hint].key_ == key) return &children_[hint];
  const auto found = std::ranges::find(children_, key, &Survey::key_);
  if (found != children_.end()) return &*found;
  if (children_.size() == kMostChildren) return nullptr;
  children_.emplace_back().key_ = key;
  return &children_.back();
}

void Survey::add(const Record& record, const Keys& except) {
  std::size_t position = 0;
  for (const Value& value : record.fields()) {
    if (Survey* const field = except.contains(value.key()) ? nullptr : child(value.key(), position++))
      field->add(value, 1);
  }
}

void Survey::add(const Value& value, std::size_t depth) {
  if (value.is_container()) {
    is_varied_ = true;
    is_list_ = is_list_ || value.is_list();
    for (const Value& element : value.elements()) add(element, depth);
    std::size_t position = 0;
    for (const Value& member : depth < kDeepest ? value.members() : Row()) {
      if (Survey* const field = child(member.key(), position++)) field->add(member, depth + 1);
    }
    return;
  }
  const std::string_view text = value.text();
  if (!text.empty() && (is_varied_ ? numbers_ == 0 && is_letter(text.front()) : texts_.contains(text))) return;
  if (const auto number = value.number()) return add_number(*number);
  if (is_varied_ || is_missing(text)) return;
  texts_.emplace(text);
  is_varied_ = texts_.size() > kMostValues || text.size() > 64;
}

void Survey::add_number(double number) {
  if (!std::isfinite(number)) return;
  min_ = numbers_ == 0 ? number : std::min(min_, number);
  max_ = numbers_ == 0 ? number : std::max(max_, number);
  sum_ += number;
  ++numbers_;
  if (is_varied_) return;
  whole_numbers_.insert(number);
  is_varied_ = number != std::floor(number) || whole_numbers_.size() > kMostValues;
}

void Survey::absorb(Survey& later) {
  if (later.numbers_ > 0) {
    min_ = numbers_ == 0 ? later.min_ : std::min(min_, later.min_);
    max_ = numbers_ == 0 ? later.max_ : std::max(max_, later.max_);
  }
  sum_ += std::exchange(later.sum_, 0);
  numbers_ += std::exchange(later.numbers_, 0);
  is_list_ = is_list_ || later.is_list_;
  is_varied_ = is_varied_ || later.is_varied_;
  if (!is_varied_) {
    texts_.insert(later.texts_.begin(), later.texts_.end());
    whole_numbers_.insert(later.whole_numbers_.begin(), later.whole_numbers_.end());
    is_varied_ = texts_.size() + whole_numbers_.size() > kMostValues;
  }
  for (std::size_t i = 0; i < later.children_.size(); ++i) {
    if (Survey* const field = child(later.children_[i].key_, i)) field->absorb(later.children_[i]);
  }
}

void Survey::list(const std::string& prefix, std::vector<FieldSurvey>& out) const {
  for (const Survey& field : children_) {
    if (!prefix.empty() && shown_word(field.key_) != field.key_ && !parse_field_name(field.key_).unit) continue;
    FieldSurvey entry{prefix + field.key_, field.numbers_, field.min_, field.max_, field.sum_, {}};
    const auto is_fit = [&](const std::string& text) {
      return is_stable_name(field.key_, text) && shown_label(field.key_, text) == text;
    };
    if (!field.is_varied_ && std::ranges::all_of(field.texts_, is_fit)) {
      for (const double number : field.whole_numbers_) entry.values.push_back(Value(number).label());
      entry.values.insert(entry.values.end(), field.texts_.begin(), field.texts_.end());
    }
    field.list(entry.path + (field.is_list_ ? "[*]." : "."), out);
    if (entry.numbers > 0 || !entry.values.empty()) out.push_back(std::move(entry));
  }
}

std::vector<FieldSurvey> Survey::fields() const {
  std::vector<FieldSurvey> out;
  list("", out);
  std::ranges::sort(out, {}, &FieldSurvey::path);
  return out;
}

}  // namespace inferbudget
