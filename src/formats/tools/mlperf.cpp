// LoadGen's summary:  99.00 percentile first token latency (ns)   : 412105975
// and its detail log: :::MLLOG {"key": "result_validity", "value": "VALID", ...}
// Either becomes one record. The summary repeats some lines, and varies in spacing and letter case.
#include <map>

#include "formats/tools/tools.hpp"
#include "formats/value.hpp"
#include "model/error.hpp"

namespace inferbudget {

void read_mlperf(Stream& stream, const Emit& emit) {
  constexpr std::string_view kDetail = ":::MLLOG";
  std::map<std::string, std::string> fields;
  JsonParser parser;
  stream.for_each_line([&](std::string_view line) {
    if (line.starts_with(kDetail)) {
      const Json entry = parser.parse(std::string(line.substr(kDetail.size())), stream.name(), stream.line());
      const std::string key(text_at(entry, "/key"));
      if (key.starts_with("result_") || key.starts_with("effective_") || key == "num_errors") {
        fields[key] = label_of(value_at(entry, "/value"), Decimal::point);
      }
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos && fields.size() < 1000) {
      fields.emplace(lower(trim(line.substr(0, colon))), trim(line.substr(colon + 1)));
    } else if (contains(line, " ERROR") && contains(line, "encountered")) {
      fields["num_errors"] = line.substr(0, line.find(' '));
    }
  });
  if (!fields.contains("result is") && !fields.contains("result_validity")) {
    throw Error("{}: LoadGen gives no result here: the run was cut short, or measured accuracy only", stream.name());
  }
  Record record;
  for (const auto& [key, text] : fields) record.add(key, std::string_view(text));
  record.line = 0;
  emit(record);
}

}  // namespace inferbudget
