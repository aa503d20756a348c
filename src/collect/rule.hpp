#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "collect/health.hpp"

namespace inferbudget {

/// The field in which a trace's records carry the metric of a budget's `span`.
std::string span_field(const Query& query);

/// A rule resolved against one shape of record: the one way in which a metric is taken from a record.
class BoundRule {
 public:
  /// The rules that can give the query's metric from such records, best first.
  static std::vector<BoundRule> bind_all(const Mapping& mapping, const Query& query, const Binder& binder);

  [[nodiscard]] bool applies(Row row) const { return when_.holds(row) && (unit_field_.empty() || has_own_kind(row)); }
  /// A time or a rate.
  [[nodiscard]] bool measures_speed() const;
  /// Adds the record's samples or summary. False if it has none.
  bool extract(const PlacedRow& row, Accumulator& into) const;

 private:
  enum class Way { field, sum, gaps };
  /// From a value as it is written to its canonical unit.
  struct Conversion {
    enum class Fault : std::uint8_t { none, no_unit, wrong_kind, other_unit };
    double scale = 1;
    /// Of the samples.
    Kind kind = Kind::number;
    Fault fault = Fault::none;
  };
  struct Field {
    Accessor accessor;
    Conversion conversion;
  };
  /// The members of an object whose keys are `prefix`, a statistic and `suffix`.
  struct Summary {
    /// The record itself if not set.
    std::optional<Accessor> parent;
    std::string prefix;
    std::string suffix;
  };
  class Extraction;

  BoundRule(const Rule& rule, const Query& query, std::optional<Kind> kind, bool inverted, const Binder& binder);
  void bind_summary(const std::string& path, const Binder& binder);
  void bind_stages(const Rule& rule, const Query& query, const Binder& binder);
  [[nodiscard]] Conversion conversion_from(std::optional<Unit> unit) const;
  /// Where records state their unit and the rule has none to fall back on, it takes only those of its kind.
  [[nodiscard]] bool has_own_kind(Row row) const;

  Way way_ = Way::field;
  std::optional<Unit> unit_;
  /// What the values must measure, before any inversion.
  std::optional<Kind> kind_;
  bool inverted_ = false;
  bool is_request_time_ = false;
  BoundFilter when_;
  std::vector<Field> fields_;
  std::vector<Field> stages_;
  std::vector<Summary> summaries_;
  /// How many of the row's fields are the record's own, if a summary is among them.
  std::size_t own_fields_ = 0;
  std::vector<Accessor> count_;
  std::vector<Accessor> stat_;
  std::vector<Accessor> unit_field_;
};

}  // namespace inferbudget
