#include "collect/rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace inferbudget {
namespace {

constexpr double kMsPerSecond = 1000;
constexpr std::size_t kMostStages = 32;

double inverse(double value) { return value == 0 ? kEndless : kMsPerSecond / value; }

/// The statistic of 1/x that a statistic of x gives: quantiles flip, and the rest is lost.
std::optional<Stat> inverse_stat(Stat stat) {
  return stat.percent().transform([](double percent) { return Stat::at(100 - percent); });
}

}  // namespace

/// One rule at work on one record.
class BoundRule::Extraction {
 public:
  Extraction(const BoundRule& rule, const PlacedRow& row, Accumulator& into) : rule_(rule), row_(row), into_(into) {}

  bool run() {
    if (!rule_.unit_field_.empty()) read_unit_field();
    if (!rule_.stat_.empty() || !rule_.summaries_.empty()) {
      add_samples_or_summary();
    } else {
      add_samples();
    }
    if (taken_ > 0 && !rule_.stages_.empty()) add_stages();
    return taken_ > 0;
  }

 private:
  template <typename... Args>
  [[gnu::cold, gnu::noinline]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    if (!into_.rare().problem) into_.change().problem = row_.finding(fmt::format(format, std::forward<Args>(args)...));
    ++taken_;
  }

  [[gnu::noinline]] void read_unit_field() {
    const Value& value = first_of(rule_.unit_field_, row_.fields);
    if (!value.is_text()) return;
    const auto unit = parse_unit(value.text());
    if (unit) stated_ = rule_.conversion_from(unit);
    if (!unit && rule_.unit_) refuse("'{}' is no unit that inferbudget knows", shorten(value.text(), 20));
  }

  /// The factor to the canonical unit. A unit that the record states wins over what is known of the field.
  double scale(const Conversion& known, const std::string& name) {
    const Conversion& conversion = stated_ ? *stated_ : known;
    if (conversion.fault == Conversion::Fault::no_unit) {
      refuse("'{0}' has no unit; name it {0}_{1} or give the budget a unit", name,
             rule_.kind_ == Kind::time ? "ms" : "mb");
    } else if (conversion.fault == Conversion::Fault::wrong_kind) {
      refuse("'{}' is in a unit of the wrong kind", name);
    } else if (conversion.fault == Conversion::Fault::other_unit) {
      refuse("'{}' names its own unit, and the budget gives another; remove the budget's", name);
    } else if (into_.kind.value_or(conversion.kind) != conversion.kind) {
      refuse("the unit changes to one of another kind");
    }
    into_.kind = conversion.kind;
    return conversion.scale;
  }

  /// Calls `take` with each number in a value, in the canonical unit.
  template <typename Take>
  void read(const Value& value, const Conversion& known, const std::string& name, Take& take) {
    value.type() == Value::Type::numeral ? take(value.numeral() * scale(known, name))
                                         : read_other(value, known, name, take);
  }

  template <typename Take>
  [[gnu::noinline]] void read_other(const Value& value, const Conversion& known, const std::string& name, Take& take) {
    using enum WrittenNumber::Status;
    is_complete_ = is_complete_ || value.type() == Value::Type::numbers;
    for (const double one : value.numbers()) take(one * scale(known, name));
    const std::string_view written = trim(value.written());
    const bool is_flag = !written.empty() && is_letter(written[0]) && std::isfinite(value.number().value_or(NAN));
    if (is_flag && better_of(known.kind))
      return refuse("'{}' holds true or false; write null where nothing was measured", name);
    if (!value.is_text()) {
      if (const auto one = value.number()) take(*one * scale(known, name));
      return;
    }
    const WrittenNumber read = read_number(value.text(), value.decimal());
    if (read.status == number) take(read.value * scale(read.unit ? rule_.conversion_from(read.unit) : known, name));
    // Other text may be a prompt, so it is not quoted.
    if (read.status == other_text) refuse("'{}' holds text that is no number", name);
    if (read.status == ambiguous) {
      refuse(
          "'{}' in '{}' may have a decimal mark or a thousands mark; give the file a format with "
          "'decimal: point' or 'decimal: comma'",
          value.text(), name);
    }
  }

  template <typename Take>
  void each_number(const Field& field, Take take) {
    const Accessor& accessor = field.accessor;
    if (!accessor.rival.empty())
      return refuse("both '{}' and '{}' fit; which is meant?", accessor.name, accessor.rival);
    accessor.each(row_.fields, [&](const Value& value) { read(value, field.conversion, accessor.name, take); });
  }

  void add_sample(double value, const std::string& name) {
    if (value <= 0 && std::isfinite(value) && !admits_zero_or_less(value, name)) [[unlikely]]
      return;
    ++taken_;
    if (std::isfinite(value)) return into_.samples.push_back(rule_.inverted_ ? inverse(value) : value);
    add_nonfinite(name);
  }

  [[gnu::noinline]] bool admits_zero_or_less(double value, const std::string& name) {
    if (rule_.is_request_time_) {
      // It is never a sample, and is left out only where it counts as a failure.
      if (!row_.has_failures) refuse("'{}' gives a time of 0 or less; write null where nothing was measured", name);
      ++into_.change().failed;
      ++taken_;
      return false;
    }
    if (value < 0 && (rule_.kind_ == Kind::time || rule_.inverted_))
      refuse("'{}' is negative; write null where nothing was measured", name);
    // A one-token answer has neither a rate nor a time for each further token. Any other rate of 0 is a stall.
    return !rule_.inverted_ ||
           (rule_.kind_ != Kind::time && (row_.requests == nullptr || !row_.requests->has_one_token(row_.fields)));
  }

  [[gnu::cold, gnu::noinline]] void add_nonfinite(const std::string& name) {
    ++into_.change().nonfinite;
    if (!into_.rare().first_bad) into_.change().first_bad = row_.finding(": " + name);
  }

  void add_samples() {
    if (rule_.way_ == Way::sum) return add_sum();
    if (rule_.way_ == Way::gaps) return add_gaps();
    for (const Field& field : rule_.fields_) {
      each_number(field, [&](double value) { add_sample(value, field.accessor.name); });
      if (taken_ > 0) return;
    }
  }

  [[gnu::noinline]] void add_gaps() {
    std::optional<double> previous;
    for (const Field& field : rule_.fields_) {
      each_number(field, [&](double time) {
        if (previous) add_sample(time - *previous, field.accessor.name);
        previous = time;
      });
    }
  }

  /// Its parts are its stages.
  void add_sum() {
    std::array<double, kMostStages> parts;
    std::size_t count = 0;
    double sum = 0;
    const Field* blamed = rule_.fields_.data();
    for (const Field& field : rule_.fields_) {
      double part = 0;
      bool is_there = false;
      each_number(field, [&](double value) {
        part += value;
        is_there = true;
      });
      if (!is_there) return;
      if (!std::isfinite(part) && std::isfinite(sum)) [[unlikely]]
        blamed = &field;
      sum += part;
      if (count < parts.size()) parts[count++] = part;
    }
    add_sample(sum, blamed->accessor.name);
    if (rule_.inverted_ || !std::isfinite(sum)) return;
    ++into_.staged;
    for (std::size_t i = 0; i < count; ++i) into_.add_stage(i, rule_.fields_[i].accessor.name, parts[i]);
  }

  [[gnu::noinline]] void add_stages() {
    ++into_.staged;
    for (std::size_t i = 0; i < rule_.stages_.size(); ++i) {
      const Field& stage = rule_.stages_[i];
      const double value = stage.accessor.first(row_.fields).number().value_or(0);
      into_.add_stage(i, stage.accessor.name, std::isfinite(value) ? value * stage.conversion.scale : 0);
    }
  }

  /// Keeps the samples if they are all there; else takes what the record says about them.
  [[gnu::noinline]] void add_samples_or_summary() {
    const std::size_t before = into_.samples.size();
    const bool had_problem = into_.rare().problem.has_value();
    add_samples();
    const auto declared = first_of(rule_.count_, row_.fields).number();
    std::map<Stat, double> summary;
    if (!rule_.stat_.empty()) {
      const auto stat = Stat::parse_reported(first_of(rule_.stat_, row_.fields).label());
      if (stat && into_.samples.size() > before) summary[*stat] = into_.samples.back();
    } else if (taken_ > 0 && (is_complete_ || !declared || declared == static_cast<double>(taken_))) {
      return;
    }
    into_.samples.resize(before);
    Accumulator::Rare& rare = into_.change();
    if (!had_problem && !rule_.summaries_.empty())
      rare.problem.reset();  // Such as the "..." that ends a list cut short.
    for (const Summary& source : rule_.summaries_) read_summary(source, summary);
    // With nothing to measure, tools write zeros, which would look perfect.
    const bool is_blank =
        !summary.empty() && std::ranges::all_of(summary, [](const auto& stat) { return stat.second == 0; });
    if (declared == 0 && (!summary.empty() || is_complete_)) ++rare.failed;
    taken_ = rare.problem || rare.nonfinite > 0 ? 1 : 0;
    if (declared == 0 || (is_blank && rule_.stat_.empty() && rule_.kind_ == Kind::time)) return;
    for (const auto& [stat, value] : summary) {
      const auto kept = rule_.inverted_ ? inverse_stat(stat) : stat;
      if (!std::isfinite(value) && stat != Stat::stddev) add_sample(value, stat.name());
      if (!kept || !std::isfinite(value) || (rule_.inverted_ && value == 0 && rule_.kind_ == Kind::time)) continue;
      if (!rare.summary.emplace(*kept, rule_.inverted_ ? inverse(value) : value).second)
        refuse("a second summary has the same labels");
      ++taken_;
    }
    rare.summarised = declared > 0 && declared < 1e18 ? static_cast<std::size_t>(declared.value_or(0)) : 0;
  }

  void read_summary(const Summary& source, std::map<Stat, double>& summary) {
    for (const Value& field :
         source.parent ? source.parent->first(row_.fields).members() : row_.fields.first(rule_.own_fields_)) {
      const std::string name = lower(field.key());
      const std::size_t affixes = source.prefix.size() + source.suffix.size();
      if (name.size() <= affixes || !name.starts_with(source.prefix) || !name.ends_with(source.suffix)) continue;
      const auto stat = Stat::parse_reported(name.substr(source.prefix.size(), name.size() - affixes));
      if (!stat) continue;
      const Conversion conversion =
          rule_.conversion_from(rule_.unit_ ? rule_.unit_ : parse_field_name(field.key()).unit);
      auto keep = [&](double number) { summary.emplace(*stat, number); };
      read(field, conversion, name, keep);
    }
  }

  const BoundRule& rule_;
  const PlacedRow& row_;
  Accumulator& into_;
  std::optional<Conversion> stated_;
  std::size_t taken_ = 0;
  bool is_complete_ = false;
};

[[gnu::flatten]] bool BoundRule::extract(const PlacedRow& row, Accumulator& into) const {
  return Extraction(*this, row, into).run();
}

}  // namespace inferbudget
