#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "collect/accumulator.hpp"
#include "collect/requests.hpp"
#include "parse/record.hpp"

namespace inferbudget {

using Keys = std::set<std::string_view>;

/// A record's fields, as a plan knows them, and its place within the piece.
struct PlacedRow {
  Row fields;
  std::size_t record = 0;
  std::optional<std::size_t> line;
  const RequestCheck* requests = nullptr;
  /// Failed requests of this record have been counted.
  bool has_failures = false;

  [[nodiscard]] Finding finding(std::string text) const { return {record, line, std::move(text)}; }
};

/// Whether a document's list of this name holds warm-up records.
inline bool is_warmup_list(std::string_view key) { return equal_ignoring_case(key.substr(0, 6), "warmup"); }

/// What is wrong with one record.
struct Health : Requests {
  /// NaN or infinite values, by path. A record that its format marks may have one without a name.
  Strings nonfinite;
};

/// A format's signs of failure, resolved against one shape of record.
class HealthCheck {
 public:
  HealthCheck(const Mapping& mapping, const Binder& binder);

  /// `holders` are fields that hold other records.
  void examine(const Record& record, Row row, const Keys& holders, Health& health) const;
  /// Counts a record, sound or not, toward `nonfinite` or the failures.
  void tally(const Health& health, Role role, const PlacedRow& row, bool is_document, Accumulator& into) const {
    const bool is_bad = role == Role::errors ? health.failures != 0 : !health.nonfinite.empty();
    is_bad ? tally_bad(health, role, row, is_document, into.change()) : void(into.last_sound_record = row.record);
    if (role == Role::errors && !is_bad && !is_document && (health.lacks_time || health.lacks_answer)) [[unlikely]]
      ++(health.lacks_time ? into.change().untimed : into.change().unanswered);
    if (!is_document) into.attempts += role == Role::errors ? health.attempts : 1;
  }

  /// Whether such records have a field to say that they failed; and one to say that they hold a NaN.
  [[nodiscard]] bool has_failure_field() const { return requests.has_failure_field() || has_nonfinite_mark(); }
  [[nodiscard]] bool has_nonfinite_mark() const { return nonfinite_.has_field(); }

  RequestCheck requests;

 private:
  void tally_bad(const Health& health, Role role, const PlacedRow& row, bool is_document,
                 Accumulator::Rare& into) const;

  const Mapping& mapping_;
  BoundFilter nonfinite_;
  std::vector<Accessor> title_;
  /// The keys that are not searched for NaN.
  Strings settings_;
};

}  // namespace inferbudget
