#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "collect/health.hpp"

namespace inferbudget {

/// A census of every field in a file's records, for someone who has yet to write a budget.
class Survey {
 public:
  void add(const Record& record, const Keys& except);
  /// Takes over a later piece's counts.
  void absorb(Survey& later);
  /// Sorted by path.
  [[nodiscard]] std::vector<FieldSurvey> fields() const;

 private:
  /// The child with this key. Records mostly repeat their order, so it is looked for at `hint` first.
  Survey* child(std::string_view key, std::size_t hint);
  void add(const Value& value, std::size_t depth);
  void add_number(double number);
  void list(const std::string& prefix, std::vector<FieldSurvey>& out) const;

  std::string key_;
  std::vector<Survey> children_;
  std::size_t numbers_ = 0;
  double min_ = 0;
  double max_ = 0;
  double sum_ = 0;
  bool is_list_ = false;
  /// Too many distinct values to be a label, or not the kind of value that makes one.
  bool is_varied_ = false;
  std::set<std::string, std::less<>> texts_;
  std::set<double> whole_numbers_;
};

}  // namespace inferbudget
