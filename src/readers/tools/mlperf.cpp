// LoadGen's summary:  99.00 percentile first token latency (ns)   : 412105975
// and its detail log: :::MLLOG {"key": "result_validity", "value": "VALID", ...}
// Either becomes one record. The summary repeats some lines, and varies in spacing and letter case.
#include <map>

#include "parse/json.hpp"
#include "readers/tools/tools.hpp"

namespace inferbudget {

void read_mlperf(Stream& stream, const Emit& emit) {
  constexpr std::string_view kDetail = ":::MLLOG";
  std::map<std::string, std::string> fields;
  JsonParser parser;
  Place place{stream.name()};
  stream.for_each_line([&](std::string_view line) {
    if (line.starts_with(kDetail)) {
      place.line = stream.line();
      const Value entry = parser.parse(std::string(line.substr(kDetail.size())), place);
      const std::string_view key = entry["key"].text();
      if (key.starts_with("result_") || key.starts_with("effective_") || key == "num_errors")
        fields[std::string(key)] = entry["value"].label();
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos && fields.size() < 1000) {
      fields.emplace(lower(trim(line.substr(0, colon))), trim(line.substr(colon + 1)));
    } else if (line.contains(" ERROR") && line.contains("encountered")) {
      fields["num_errors"] = line.substr(0, line.find(' '));
    }
  });
  if (!fields.contains("result is") && !fields.contains("result_validity")) {
    throw Error(Place{stream.name()}, "LoadGen gives no result here: the run was cut short, or measured accuracy only");
  }
  Fields record;
  for (const auto& [key, text] : fields) record.add(key, {Value::Type::cell, text});
  emit(record.record(0));
}

}  // namespace inferbudget
