// GenAI-Perf and AIPerf. The JSON report has one {unit, avg, p50, ...} object a metric, and telemetry for every GPU of
// the host. The CSV report has the same in several tables, with the unit in the name's last brackets:
//   Metric,avg,min,max,p99         Metric,Value                   Metric,GPU,avg,min,max
//   Request Latency (ms),...       Request Count,89.00            GPU Memory Used (GB),gpu0,...
#include <algorithm>

#include "base/error.hpp"
#include "parse/table.hpp"
#include "readers/tools/tools.hpp"

namespace inferbudget {
namespace {

void emit_gpu(std::string_view gpu, const Value& peak, const Value& unit, const Emit& emit) {
  Fields record;
  record.add("gpu", gpu.substr(std::min(gpu.find_first_of("0123456789"), gpu.size())));
  record.add("gpu_memory_peak", peak);
  record.add("gpu_memory_unit", unit);
  emit(record.record());
}

/// "Time to First Token (ms)" is time_to_first_token, in ms.
std::pair<std::string, std::string> name_and_unit(std::string_view title) {
  const std::size_t bracket = title.ends_with(')') ? title.rfind('(') : std::string_view::npos;
  const std::string_view unit =
      bracket == std::string_view::npos ? "" : title.substr(bracket + 1, title.size() - bracket - 2);
  return {replace_all(lower(trim(title.substr(0, bracket))), " ", "_"), std::string(unit)};
}

}  // namespace

void reshape_genai_perf(Reshaping& report) {
  const Value& memory = report.json["telemetry_stats"]["gpu_memory_used"];
  for (const Value& gpu : memory.members()) {
    if (gpu.is_object()) emit_gpu(gpu.key(), gpu["max"], memory["unit"], report.emit);
  }
  std::size_t index = 0;
  for (const Value& endpoint : report.json["telemetry_data"]["endpoints"].members()) {
    for (const Value& gpu : endpoint["gpus"].members()) {
      const Value& used = gpu["metrics"]["gpu_memory_used"];
      emit_gpu(std::to_string(index++), used["max"], used["unit"], report.emit);
    }
  }
}

void read_genai_perf_csv(Stream& stream, const Emit& emit) {
  const std::string_view head = stream.peek(4096);
  const std::size_t after_name = head.find_first_of(",;\t", lower(head).find("metric"));
  const char separator = after_name == std::string_view::npos ? ',' : head[after_name];
  Strings header;
  std::vector<std::pair<std::string, std::string>> fields;
  const std::size_t mark = head.find_first_of(".,", head.find('\n'));
  const Decimal decimal =
      separator != ',' && mark != std::string_view::npos && head[mark] == ',' ? Decimal::comma : Decimal::point;
  stream.for_each_line([&](std::string_view line) {
    const Strings cells = split_row(line, separator);
    if (std::ranges::any_of(cells, [](const std::string& cell) { return lower(cell) == "metric"; })) {
      header.resize(cells.size());
      std::ranges::transform(cells, header.begin(), lower);
      return;
    }
    const auto cell = [&](std::string_view column) {
      const auto index = static_cast<std::size_t>(std::ranges::find(header, column) - header.begin());
      return index < std::min(header.size(), cells.size()) ? std::string_view(cells[index]) : std::string_view();
    };
    if (cell("metric").empty()) return;
    if (cells.size() < header.size()) throw Error(Place{stream.name(), stream.line()}, "this row is cut short");
    const auto [name, unit] = name_and_unit(cell("metric"));
    if (const std::string_view gpu = cell("gpu").empty() ? cell("gpu_index") : cell("gpu"); !gpu.empty()) {
      if (name == "gpu_memory_used")
        emit_gpu(gpu, {Value::Type::cell, cell("max"), decimal}, std::string_view(unit), emit);
      return;
    }
    if (!unit.empty()) fields.emplace_back(name + ".unit", unit);
    for (const std::string& column : header) {
      if (column != "metric" && !column.empty())
        fields.emplace_back(name + "." + (column == "value" ? "avg" : column), cell(column));
    }
  });
  Fields record;
  for (const auto& [key, text] : fields) record.add(key, {Value::Type::cell, text, decimal});
  emit(record.record(0));
}

}  // namespace inferbudget
