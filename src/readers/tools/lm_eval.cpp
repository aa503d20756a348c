// {"results": {"gsm8k": {"exact_match,strict-match": 0.76, "exact_match_stderr,strict-match": 0.012}}, "n-samples":
// ...} Old files have keys without a filter. A standard error can be "N/A", and a group of tasks has no number of
// samples.
#include <cmath>

#include "readers/tools/tools.hpp"

namespace inferbudget {

void reshape_lm_eval(Reshaping& report) {
  report.is_envelope = true;
  report.document.clear();
  for (const Value& task : report.json["results"].members()) {
    for (const Value& score : task.members()) {
      const std::string_view key = score.key();
      const std::string_view measure = key.substr(0, key.find(','));
      const std::string_view filter = key.substr(measure.size());
      // A score that is not there must not vanish.
      const auto value = filter.empty() ? score.number() : score.number().value_or(NAN);
      if (!value || measure.ends_with("_stderr") || is_one_of(key, {"alias", "name", "sample_len", "sample_count"}))
        continue;
      Fields fields;
      fields.add("task", task.key());
      fields.add("measure", measure);
      if (!filter.empty()) fields.add("filter", filter.substr(1));
      fields.add("version", report.json["versions"][task.key()]);
      fields.add("shots", report.json["n-shot"][task.key()]);
      fields.add("score", score);
      if (measure.ends_with("perplexity") || measure == "ppl") {
        fields.add("perplexity_mean", *value);
      } else if ((!std::isfinite(*value) || (*value >= 0 && *value <= 1)) && measure != "bits_per_byte" &&
                 report.json["higher_is_better"][task.key()][measure].number() != 0) {
        const auto error = task[fmt::format("{}_stderr{}", measure, filter)].number();
        const double variance = *value * (1 - *value);
        auto questions = report.json["n-samples"][task.key()]["effective"].number();
        if (!questions && error > 0 && variance > 0)
          questions = std::round(variance / std::pow(error.value_or(1), 2)) + 1;
        fields.add("accuracy_mean", *value);
        if (questions) fields.add("questions", *questions);
        if (questions) fields.add("accuracy_stddev", error ? *error * std::sqrt(*questions) : std::sqrt(variance));
      }
      report.emit(fields.record());
    }
  }
}

}  // namespace inferbudget
