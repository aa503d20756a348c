#include "collect/requests.hpp"

#include <algorithm>
#include <cmath>

namespace inferbudget {
namespace {

using Use = BoundFilter::Use;

/// A number of failures, or a list with an entry that is set for each.
std::optional<double> count_in(const Value& value) {
  if (value.is_list()) return static_cast<double>(std::ranges::count_if(value.elements(), &Value::is_set));
  const auto number = value.number();
  // Text or NaN where a count of failures belongs is no sign of health.
  return number && std::isfinite(*number) ? number : value.is_set() ? std::optional(1.0) : std::nullopt;
}

/// The paths, and the same within each object of totals that the record has.
Strings with_nested(const Strings& paths, const Mapping& mapping, const Binder& binder) {
  Strings all = paths;
  for (const std::string& parent : mapping.totals_in) {
    for (const std::string& path : binder.field(parent) ? paths : Strings()) all.push_back(parent + "." + path);
  }
  return all;
}

enum class Sign { none, positive, zero_or_less };

/// Most numbers show it in their first digit, and need no conversion.
bool starts_positive(const Value& value) {
  const std::string_view text = value.written();
  return !text.empty() && text[0] >= '1' && text[0] <= '9';
}

Sign sign_of(const Value& value) {
  if (starts_positive(value)) return Sign::positive;
  const auto number = value.type() == Value::Type::boolean ? std::nullopt : value.number();
  return !number ? Sign::none : *number <= 0 && std::isfinite(*number) ? Sign::zero_or_less : Sign::positive;
}

}  // namespace

RequestCheck::RequestCheck(const Mapping& mapping, const Binder& binder)
    : tells_of_failures_(!mapping.failed.empty() || !mapping.invalid.empty()),
      failed_(mapping.failed, binder, Use::evidence),
      unsuccessful_(mapping.unsuccessful, binder, Use::evidence),
      invalid_(mapping.invalid, binder, Use::evidence),
      failures_(binder.fields(with_nested(mapping.failures, mapping, binder))),
      successes_(binder.fields(with_nested(mapping.successes, mapping, binder))),
      attempts_(binder.fields(with_nested(mapping.attempts, mapping, binder))),
      prompt_(binder.fields(mapping.prompt_tokens)),
      output_(binder.fields(mapping.output_tokens)),
      all_prompts_(binder.fields(mapping.total_prompt_tokens)),
      all_outputs_(binder.fields(mapping.total_output_tokens)) {
  for (const std::string& path : with_nested(mapping.failure_rate, mapping, binder)) {
    if (const auto accessor = binder.measure(path, Kind::ratio)) failure_rate_.push_back(*accessor);
  }
  has_counts_ = !failures_.empty() || !successes_.empty() || !attempts_.empty() || !failure_rate_.empty();
  if (mapping.metrics.contains("ttft")) bind_times(mapping.metrics.at("ttft"), binder);
  generates_ = !times_.empty();
  if (mapping.metrics.contains("e2e_latency")) bind_times(mapping.metrics.at("e2e_latency"), binder);
}

void RequestCheck::bind_times(const std::vector<Rule>& rules, const Binder& binder) {
  static const std::map<std::string, double> shares{{"min", 0}, {"median", 0.5}, {"p50", 0.5}, {"mean", 1}, {"avg", 1}};
  for (const Rule& rule : rules) {
    if (!rule.when.empty() || !rule.stat.empty()) continue;
    // Only the first field that is there gives samples.
    for (bool has_field = false; const std::string& path : rule.field) {
      const auto field = binder.measure(path, Kind::time);
      if (field && !std::exchange(has_field, true)) times_.push_back({*field});
    }
    for (const std::string& path : rule.summary) {
      for (const auto& [stat, share] : shares) {
        if (const auto field = binder.field(replace_all(path, "{stat}", stat))) times_.push_back({*field, share});
      }
    }
  }
}

void RequestCheck::examine(Row row, Requests& requests) const {
  requests = {.failed = failed_.holds(row), .reports_failures = tells_of_failures_};
  requests.failures = invalid_.holds(row) ? 1 : 0;
  if (has_counts_) count(row, requests);
  const double instant = examine_times(row, requests);
  if (!output_.empty() || !all_outputs_.empty()) {
    const Sign tokens = sign_of(first_of(output_.empty() ? all_outputs_ : output_, row));
    requests.is_answered = tokens == Sign::positive;
    requests.lacks_answer = tokens == Sign::zero_or_less;
    requests.failed = requests.failed || (requests.lacks_answer && generates_);
  }
  if (unsuccessful_.holds(row)) {
    const auto is_blank = [&](const Time& time) {
      return sign_of(time.field.first(row)) == Sign::none && time.field.steps.empty();
    };
    requests.failed = requests.failed || std::ranges::any_of(times_, is_blank);
    requests.lacks_time = !requests.is_timed;
  }
  requests.failed = requests.failed || (instant > 0 && !requests.is_timed);
  if (!requests.failed && instant == 0) return;
  requests.attempts = std::max({requests.attempts, instant, 1.0});
  requests.failures = requests.failed ? requests.attempts : std::max(requests.failures, instant);
  requests.failed = requests.failed || requests.failures == requests.attempts;
  requests.reports_failures = true;
}

double RequestCheck::examine_times(Row row, Requests& requests) const {
  double most = 0;
  for (const Time& time : times_) {
    if (time.field.steps.empty() && starts_positive(row[time.field.field])) [[likely]] {
      requests.is_timed = true;
      continue;
    }
    double all = 0;
    double instant = 0;
    time.field.each(row, [&](const Value& value) {
      const Sign sign = sign_of(value);
      all += sign == Sign::none ? 0 : 1;
      instant += sign == Sign::zero_or_less ? 1 : 0;
    });
    requests.is_timed = requests.is_timed || all > instant;
    if (instant == 0) continue;
    requests.attempts = std::max(requests.attempts, all);
    most = std::max({most, instant, std::floor(time.share * requests.attempts)});
  }
  return most;
}

void RequestCheck::count(Row row, Requests& requests) const {
  std::optional<double> failures;
  for (const Accessor& field : failures_) failures = std::max(failures, count_in(field.first(row)));
  const Value& done = first_of(successes_, row);
  const auto successes = count_in(done);
  // Beside "completed": true, a number of prompts is the run's setting.
  const auto attempts = done.type() == Value::Type::boolean ? std::nullopt : count_in(first_of(attempts_, row));
  if (attempts && successes) failures = std::max(failures.value_or(0), *attempts - *successes);
  requests.attempts = successes && failures ? *successes + *failures : attempts.value_or(successes.value_or(1));
  if (!failures && !failure_rate_.empty()) {
    const Value& rate = first_of(failure_rate_, row);
    const double scale = rate.text().ends_with('%') ? 0.01 : failure_rate_[0].unit.value_or(Unit{}).scale;
    if (const auto share = count_in(rate)) failures = *share * scale * requests.attempts;
  }
  requests.reports_failures = requests.reports_failures || failures;
  requests.failures = std::max(requests.failures, failures.value_or(0));
  requests.attempts = std::max(requests.attempts, requests.failures);
}

Tokens RequestCheck::tokens(Row row) const {
  const auto each = [&](const std::vector<Accessor>& one, const std::vector<Accessor>& all) -> std::optional<double> {
    const auto count = first_of(one.empty() ? all : one, row).number();
    const double requests = one.empty() ? first_of(successes_, row).number().value_or(0) : 1;
    if (!count || !std::isfinite(*count / requests)) return std::nullopt;
    return *count / requests;
  };
  return {each(prompt_, all_prompts_), each(output_, all_outputs_)};
}

}  // namespace inferbudget
