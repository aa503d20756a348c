#pragma once

#include <vector>

#include "collect/health.hpp"

namespace inferbudget {

/// Where a query's outputs and their keys are, resolved against one shape of record.
class BoundOutputs {
 public:
  BoundOutputs(const Mapping& mapping, const Query& query, const Binder& binder);

  [[nodiscard]] bool has_field() const { return !fields_.empty(); }
  void extract(const PlacedRow& row, Accumulator& into) const;
  /// Keeps the sample that the record just gave, as an answer that can be paired.
  void keep_last_sample(const PlacedRow& row, Accumulator& into) const;

 private:
  [[nodiscard]] std::string key_of(const PlacedRow& row, Accumulator& into) const;
  void add_tokens(Row row, Output& output) const;

  std::vector<Accessor> fields_;
  std::vector<std::pair<std::string, std::optional<Accessor>>> keys_;
  /// Of an OpenAI-style response.
  std::optional<Accessor> logprobs_;
  std::size_t top_k_;
};

}  // namespace inferbudget
