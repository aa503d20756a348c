// {"benchmarks": [{"config": {"strategy": {"type_": "constant", "rate": 10}, "profile": {"type_": "sweep"}}, ...}]}
// Old reports say "args" for "config". A sweep picks its rates from the throughput that it measures, so they differ in
// every run: its points are told apart by their position.
#include "readers/tools/tools.hpp"

namespace inferbudget {

void reshape_guidellm(Reshaping& report) {
  report.is_envelope = true;
  report.document.clear();
  double position = 0;
  for (const Value& benchmark : report.json["benchmarks"].elements()) {
    const Value& config = benchmark["config"].is_object() ? benchmark["config"]
                          : benchmark["args"].is_object() ? benchmark["args"]
                                                          : benchmark;
    const Value& strategy = config["strategy"];
    Fields fields(benchmark.members());
    fields.set("strategy", strategy["type_"]);
    if (config["profile"]["type_"].text() == "sweep" || config["profile"]["kind"].text() == "sweep") {
      fields.set("sweep_point", ++position);
    } else {
      fields.set("rate", strategy["rate"]);
      fields.set("streams", strategy["streams"]);
    }
    report.emit(fields.record());
  }
}

}  // namespace inferbudget
