// {"benchmarks": [{"config": {"strategy": {"type_": "constant", "rate": 10}, "profile": {"type_": "sweep"}}, ...}]}
// Old reports say "args" for "config". A sweep picks its rates from the throughput that it measures, so they differ in
// every run: its points are told apart by their position.
#include "formats/tools/tools.hpp"

namespace inferbudget {

void reshape_guidellm(Reshaping& report) {
  report.is_envelope = true;
  report.document.begin();
  Record record;
  double position = 0;
  for (const Json benchmark : elements_at(report.json, "/benchmarks")) {
    Json config;
    if (benchmark["config"].get(config) != simdjson::SUCCESS && benchmark["args"].get(config) != simdjson::SUCCESS) {
      config = benchmark;
    }
    record.begin(benchmark);
    record.add("strategy", value_at(config, "/strategy/type_"));
    if (text_at(config, "/profile/type_") == "sweep" || text_at(config, "/profile/kind") == "sweep") {
      record.add("sweep_point", ++position);
    } else {
      record.add("rate", value_at(config, "/strategy/rate"));
      record.add("streams", value_at(config, "/strategy/streams"));
    }
    report.emit(record);
  }
}

}  // namespace inferbudget
