#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "model/series.hpp"

namespace inferbudget {

/// Something found in one record. In a batch its position counts from the start of the piece.
struct Finding {
  std::size_t record = 0;
  /// 0 if the whole file is the record.
  std::optional<std::size_t> line;
  std::string text;

  /// "line 7" or "record 6".
  [[nodiscard]] std::string place() const;
};

/// What one query has gathered under one set of labels.
class alignas(64) Accumulator {
 public:
  /// What sound records never touch. It lies apart, so that thousands of series stay in the cache.
  struct Rare {
    std::size_t nonfinite = 0;
    /// What the artifact says of samples that it does not hold, and how many they were.
    std::map<Stat, double> summary;
    std::size_t summarised = 0;
    /// Records that gave no sample because they have no value, or because they failed.
    std::size_t missing = 0;
    std::size_t failed = 0;
    /// A record has the field, whatever its value.
    bool has_field = false;

    /// At most one more than the limit.
    std::vector<Output> outputs;

    /// For tallies: how many bad things the records hold, and how many the enclosing document reports.
    double total = 0;
    double document_total = 0;
    double bad_records = 0;
    /// Records that failed if others in the file have what they lack.
    double untimed = 0;
    double unanswered = 0;
    std::map<std::string, std::size_t> bad_fields;

    std::optional<Finding> first_bad;
    std::optional<Finding> problem;
  };

  struct Mean {
    double sum = 0;
    double count = 0;

    void add(std::optional<double> value) { *this = {sum + value.value_or(0), count + (value ? 1 : 0)}; }
    [[nodiscard]] std::optional<double> value() const { return count > 0 ? std::optional(sum / count) : std::nullopt; }
  };

  Rare& change() { return *(rare_ ? rare_ : rare_ = std::make_unique<Rare>()); }
  [[nodiscard]] const Rare& rare() const;

  void add_stage(std::size_t position, std::string_view name, double value) {
    position < stages.size() && same_text(stages[position].name, name) ? void(stages[position].value += value)
                                                                       : add_other_stage(name, value);
  }
  /// Takes over what a later piece has gathered, and leaves that empty.
  void absorb(Accumulator& later, std::size_t records_before, std::size_t first_line);
  [[nodiscard]] bool has_data() const;
  /// Fills in everything but the series' identity.
  void describe(const Query& query, std::size_t threads, Series& series) &&;

  /// The finite ones, in the order of the file.
  Buffer<double> samples;
  std::optional<Kind> kind;
  /// A record has come this way.
  bool is_used = false;
  /// Sums, over `staged` records.
  std::vector<Part> stages;
  std::size_t staged = 0;
  /// Prompt tokens and output tokens.
  std::array<Mean, 2> tokens;
  /// For tallies.
  double attempts = 0;
  std::size_t last_sound_record = 0;

 private:
  void hand_over_outputs(const Query& query, Series& series);
  void add_other_stage(std::string_view name, double value);

  std::unique_ptr<Rare> rare_;
};

}  // namespace inferbudget
