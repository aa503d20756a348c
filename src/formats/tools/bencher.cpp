// {"tests::a": {"latency": {"value": 3247.0, "lower_value": 1044.0}, "throughput": {"value": 12}}, ...}
#include "formats/tools/tools.hpp"

namespace inferbudget {

void reshape_bencher(Reshaping& results) {
  results.is_envelope = true;
  results.document.begin();
  Record record;
  for (const auto& [benchmark, measures] : members_at(results.json, "")) {
    record.begin();
    record.add("name", benchmark);
    for (const auto& [measure, metric] : members_at(measures, "")) record.add(measure, value_at(metric, "/value"));
    results.emit(record);
  }
}

}  // namespace inferbudget
