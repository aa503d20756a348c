#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gate/identity.hpp"
#include "report/report.hpp"
#include "report/text_table.hpp"
#include "report/words.hpp"

namespace inferbudget {
namespace {

constexpr std::size_t kMostSeries = 12;
constexpr std::size_t kMostFields = 40;

std::string metrics_table(const SeriesList& all, bool colour) {
  TextTable table("llrrrrrr", colour);
  table.row({"metric", "labels", "samples", "min", "median", "mean", "p95", "max"}, style::kDim);
  std::map<std::string, std::size_t> tallied;
  Labels shared;
  for (auto first = all.begin(); first != all.end();) {
    const auto end =
        std::find_if(first, all.end(), [&](const Series* series) { return series->selection != (*first)->selection; });
    const SeriesList same(first, end);
    first = end;
    const std::string& metric = same[0]->selection.text;
    if (same[0]->metric.is_tally()) {
      for (const Series* series : same) {
        if (series->metric.role() != Role::error_rate && metric == series->metric.name())
          tallied[metric] += static_cast<std::size_t>(std::ceil(std::min(series->value(Stat::sum).value_or(0), 1e18)));
      }
      continue;
    }
    const Strings subjects = subjects_of(identify(same), {});
    if (same.size() == 1) shared.insert(same[0]->labels.begin(), same[0]->labels.end());
    for (std::size_t i = 0; i < std::min(same.size(), kMostSeries); ++i) {
      const Series& series = *same[i];
      Strings cells{i == 0 ? metric : "", subjects[i], series.count > 0 ? std::to_string(series.count) : ""};
      for (const Stat stat : {Stat::min, Stat::median, Stat::mean, Stat::at(95), Stat::max})
        cells.push_back(quantity_cell(series.value(stat), series.kind));
      if (series.is_comparison()) cells[2] = counted(series.outputs->size(), "output");
      table.row(cells, style::kBold);
      if (!series.problem.empty()) table.line("    │ " + series.problem);
    }
    if (same.size() > kMostSeries)
      table.line(fmt::format("    and {} more series of {}", same.size() - kMostSeries, metric), style::kDim);
  }
  const bool has_rows = std::ranges::any_of(all, [](const Series* series) { return !series->metric.is_tally(); });
  if (!has_rows) table = TextTable("", colour);
  if (!has_rows) table.line("  none of the known metrics");
  for (const auto& [metric, total] : tallied) {
    const auto found = std::ranges::find_if(
        all, [&name = metric](const Series* series) { return series->metric == name && !series->findings.empty(); });
    table.line(
        fmt::format("  {}: {}{}", metric, total, found == all.end() ? "" : "; " + join((*found)->findings, "; ")),
        total > 0 ? style::kYellow : "");
  }
  if (!shared.empty()) table.line("  labels: " + describe(shared));
  const auto summary = std::ranges::find_if(all, [](const Series* series) {
    return series->quantiles.empty() && series->stats.size() > 1 && !series->metric.is_tally();
  });
  if (summary != all.end()) {
    Strings stats;
    for (const auto& stat : (*summary)->stats) stats.push_back(stat.first.name());
    table.line(fmt::format("  summaries only, for {}: {}", (*summary)->metric.name(), join(stats)));
  }
  return table.render();
}

std::string fields_table(const Source& source, bool colour) {
  TextTable table("lrrrr", colour);
  Strings labels;
  std::size_t numeric = 0;
  for (const FieldSurvey& field : source.survey) {
    const auto unit = parse_field_name(field.path.substr(field.path.rfind('.') + 1)).unit;
    if (field.values.size() > 1 && !unit)
      labels.push_back(fmt::format("{} ({})", field.path, shorten(join(field.values), 60)));
    if (field.numbers == 0 || ++numeric > kMostFields) continue;
    if (numeric == 1) table.row({"numeric field", "values", "min", "mean", "max"}, style::kDim);
    const auto cell = [&](double value) {
      return format_quantity(value * unit.value_or(Unit{}).scale, unit.value_or(Unit{}).kind);
    };
    table.row({field.path, std::to_string(field.numbers), cell(field.min),
               cell(field.sum / static_cast<double>(field.numbers)), cell(field.max)});
  }
  if (numeric > kMostFields) table.line(fmt::format("    and {} more", numeric - kMostFields), style::kDim);
  labels.resize(std::min(labels.size(), kMostSeries));
  for (const std::string& label : labels) table.line("  by or where: " + label);
  return table.render();
}

std::string spans_table(const Profile& profile, bool colour) {
  TextTable table("lrr", colour);
  for (const auto& [title, costs] :
       {std::pair("kernel", &profile.kernels), std::pair("host span", &profile.operations)}) {
    if (!costs->empty()) table.row({title, "time a step", "calls a step"}, style::kDim);
    for (std::size_t i = 0; i < std::min<std::size_t>(costs->size(), 5); ++i) {
      const Cost& cost = (*costs)[i];
      table.row(
          {shorten(cost.name, 68), format_quantity(cost.ms, Kind::time), format_quantity(cost.calls, Kind::count)});
    }
  }
  return table.render();
}

}  // namespace

std::string describe_run(const Run& run, bool colour) {
  std::map<const Source*, SeriesList> by_source;
  for (const Series& series : run.series) by_source[series.source.get()].push_back(&series);
  const auto line = [&](const std::string& text, std::string_view style) {
    TextTable table("", colour);
    table.line(text, style);
    return table.render();
  };
  std::string out;
  for (const auto& source : run.sources) {
    out += line(fmt::format("{}: {}, {}", source->path, source->format,
                            counted(source->records, source->profile ? "event" : "record")),
                style::kBold);
    out += metrics_table(by_source[source.get()], colour);
    const std::string details = source->profile ? spans_table(*source->profile, colour) : fields_table(*source, colour);
    if (!details.empty()) out += "\n" + details;
    if (!source->notes.empty()) out += line("  left out: " + join(source->notes, "; "), style::kDim);
    out += '\n';
  }
  for (const std::string& path : run.passed_over) out += line(path + ": passed over, as not data", style::kDim);
  for (const std::string& problem : run.problems) out += line("error: " + problem, style::kRed);
  return out;
}

}  // namespace inferbudget
