// {"tests::a": {"latency": {"value": 3247.0, "lower_value": 1044.0}, "throughput": {"value": 12}}, ...}
#include "readers/tools/tools.hpp"

namespace inferbudget {

/// The format has no marker, so the shape must fit throughout.
bool is_bencher(const Value& first) {
  bool has_value = false;
  for (const Value& benchmark : first.members()) {
    if (!benchmark.is_object()) return false;
    for (const Value& measure : benchmark.members()) {
      const auto is_value = [](const Value& field) { return field.key().ends_with("value"); };
      if (!measure.is_object() || !std::ranges::all_of(measure.members(), is_value)) return false;
      has_value = has_value || measure.is_set();
    }
  }
  return has_value;
}

void reshape_bencher(Reshaping& results) {
  results.is_envelope = true;
  results.document.clear();
  for (const Value& benchmark : results.json.members()) {
    Fields fields;
    fields.add("name", benchmark.key());
    for (const Value& measure : benchmark.members()) fields.add(measure.key(), measure["value"]);
    results.emit(fields.record());
  }
}

}  // namespace inferbudget
