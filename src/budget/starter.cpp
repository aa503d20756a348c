#include "budget/starter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "model/metric.hpp"

namespace inferbudget {
namespace {

struct Advice {
  std::string_view metric;
  std::string_view comment;
  /// Used if every series has enough samples for it.
  std::optional<double> tail;
  std::string_view tolerance = "5%";
  /// A metric that says the same, and is preferred.
  std::string_view unless;
};

constexpr auto kAdvice = std::to_array<Advice>({
    {"ttft", "Time to first token.", 95},
    {"decode_tok_s", "How fast one request decodes, after its first token."},
    {"itl", "Stalls between streamed tokens.", 99, "10%"},
    {"prefill_tok_s", "How fast prompts are processed."},
    {"output_tok_s", "The whole system's output."},
    {"e2e_latency", "One request or control step, start to end.", 95},
    {"control_hz", "Control steps a second.", 5},
    {"peak_gpu_memory", "Peak memory of each device.", {}, "2%"},
    {"allreduce_wait_share", "The share of a step in which the device only waits for an allreduce.", {}, "2 pp"},
    {"collective_wait_share",
     "The share of a step in which the device only waits for a collective.",
     {},
     "2 pp",
     "allreduce_wait_share"},
    {"step_time", "One profiled step."},
    {"compute_time", "The time in a step in which a compute kernel runs."},
    {"bus_bandwidth", "Bus bandwidth at each message size.", {}, "[5%, 1 GB/s]"},
    {"time", "The time of each benchmark.", {}, "5%", "bus_bandwidth"},
    {"accuracy", "Right answers. A loss fails only beyond its sampling error.", {}, "1 pp"},
    {"perplexity", "How well the model predicts the text.", {}, "1%"},
});

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const bool is_control = static_cast<unsigned char>(c) < 0x20;
    out += is_control              ? fmt::format("\\x{:02x}", static_cast<int>(c))
           : c == '"' || c == '\\' ? std::string{'\\', c}
                                   : std::string{c};
  }
  return out + '"';
}

/// The limit that leaves room beyond the worst value, rounded outwards to two digits.
std::string limit_line(double worst, Kind kind, Better better) {
  const double room = kind == Kind::memory ? 1.1 : 1.25;
  double limit = better == Better::lower ? worst * room : worst / room;
  if (kind == Kind::ratio && better == Better::lower) limit = std::min(1.0, std::max(limit, worst + 0.02));
  const std::string now = format_quantity(worst, kind, 3);
  const std::string text = format_quantity(limit, kind, 8);
  const std::size_t unit = std::min(text.find_first_of(" %"), text.size());
  const double number = parse_number(text.substr(0, unit)).value_or(0);
  if (!(number > 0)) return "";
  const double step = std::pow(10, std::floor(std::log10(number)) - 1);
  const double rounded = step * (better == Better::lower ? std::ceil(number / step) : std::floor(number / step));
  return fmt::format("    {}: {:.10g}{}  # now {}\n", better == Better::lower ? "max" : "min", rounded,
                     text.substr(unit), now);
}

std::vector<const Series*> series_of(const Run& run, std::string_view metric) {
  std::vector<const Series*> found;
  for (const Series& series : run.series) {
    if (series.selection.text == metric) found.push_back(&series);
  }
  return found;
}

std::string metric_budget(const Run& run, const Advice& advice) {
  const Metric metric(advice.metric);
  const Kind kind = metric.kind().value_or(Kind::number);
  const Better better = metric.better(kind).value_or(Better::lower);
  const auto all = series_of(run, advice.metric);
  const auto is_blank = [](const Series* series) {
    return series->count == 0 && series->stats.empty() && series->nonfinite == 0 && !series->all_failed;
  };
  if (std::ranges::all_of(all, is_blank) || !series_of(run, advice.unless).empty()) return "";
  const Stat tail = Stat::at(advice.tail.value_or(50));
  const bool has_tail =
      advice.tail && std::ranges::all_of(all, [&](const Series* series) {
        const double percent = tail.percent().value_or(0);
        return series->value(tail) && static_cast<double>(series->count) * std::min(percent, 100 - percent) >= 500;
      });
  std::vector<double> values;
  for (const Series* series : all) {
    const auto value = series->value(has_tail ? tail : metric.default_stat());
    values.push_back(value.value_or(series->value(Stat::mean).value_or(0)));
  }
  const auto [least, most] = std::ranges::minmax(values);
  std::string text = fmt::format("\n  # {}\n  - metric: {}\n", advice.comment, advice.metric);
  if (has_tail) text += fmt::format("    stat: {}\n", tail.name());
  if (!has_tail && advice.tail)
    text += fmt::format("    # The median. With more samples, stat: {} would watch the slow ones.\n", tail.name());
  text += limit_line(better == Better::lower ? most : least, kind, better);
  if (all.size() > 1) text += fmt::format("    series: {}  # fewer is an error\n", all.size());
  return text + fmt::format("    max_regression: {}\n", advice.tolerance);
}

/// github-action-benchmark's rows have any unit, so each gets a budget of its own.
std::string value_budgets(const Run& run) {
  std::string text;
  std::set<std::string> names;
  for (const Series* series : series_of(run, "value")) {
    if (series->kind == Kind::time || !series->labels.contains("name") ||
        !names.insert(series->labels.at("name")).second)
      continue;
    const auto better = better_of(series->kind);
    const std::string where = fmt::format("where: {{name: {}}}", in_quotes(series->labels.at("name")));
    text += better ? fmt::format("\n  - metric: value\n    {}\n{}    max_regression: 5%\n", where,
                                 limit_line(series->value(Stat::median).value_or(0), series->kind, *better))
                   : fmt::format(
                         "\n  # Say which way is better, and uncomment:\n"
                         "  # - {{metric: value, {}, better: lower, max_regression: 5%}}\n",
                         where);
  }
  return text;
}

/// For files that have none of the known metrics: their costliest spans, and fields whose names have a unit.
std::string fallback_budgets(const Run& run) {
  std::map<std::string, std::pair<double, Kind>> worst;
  const auto note = [&](const std::string& head, double value, Kind kind) {
    if (worst.size() >= 8 && !worst.contains(head)) return;
    double& known = worst.try_emplace(head, value, kind).first->second.first;
    known = better_of(kind) == Better::lower ? std::max(known, value) : std::min(known, value);
  };
  for (const auto& source : run.sources) {
    for (const Cost& span : source->profile ? source->profile->operations : std::vector<Cost>()) {
      if (span.ms <= 0 || span.name.empty() || span.name.find_first_of("*?[") != std::string::npos ||
          span.name.ends_with("…"))
        continue;
      note("span_time\n    span: " + in_quotes(span.name), span.ms, Kind::time);
    }
    for (const FieldSurvey& field : source->survey) {
      const auto unit = parse_field_name(field.path).unit;
      if (field.numbers == 0 || !unit || !better_of(unit->kind)) continue;
      note(in_quotes(field.path), field.sum / static_cast<double>(field.numbers) * unit->scale, unit->kind);
    }
  }
  std::string text;
  for (const FieldSurvey& field :
       worst.empty() && !run.sources.empty() ? run.sources[0]->survey : std::vector<FieldSurvey>()) {
    if (field.numbers == 0 || text.size() > 2000) continue;
    if (text.empty())
      text =
          "\n  # These fields' names have no unit. Say which way is better, add a unit if there is one, and "
          "uncomment:\n";
    text += fmt::format("  # - {{metric: {}, better: lower, max_regression: 5%}}\n", in_quotes(field.path));
  }
  for (const auto& [head, found] : worst) {
    text += fmt::format("\n  - metric: {}\n    stat: mean\n{}    max_regression: 5%\n", head,
                        limit_line(found.first, found.second, better_of(found.second).value_or(Better::lower)));
  }
  return text;
}

}  // namespace

Starter starter_budget(const Run& run) {
  std::string metrics;
  for (const Advice& advice : kAdvice) metrics += metric_budget(run, advice);
  std::string others = value_budgets(run);
  if (metrics.empty() && others.empty()) others = fallback_budgets(run);
  if (!series_of(run, "nonfinite").empty())
    metrics += "\n  # No NaN or infinity, warm-up included.\n  - metric: nonfinite\n    max: 0\n";
  if (metrics.empty() && others.empty()) return {};
  if (std::ranges::any_of(run.series, &Series::is_comparison))
    others +=
        "\n  # These files hold outputs. If they repeat from run to run, as with greedy decoding, uncomment:\n  # - "
        "{metric: output_match, min: 99%}\n";
  return {
      "# Budgets for inferbudget. max and min leave room beyond what was measured; set them to what you need.\n"
      "# max_regression is held against the baseline, and fails only on a change that stands out from the noise.\n"
      "budgets:" +
          metrics,
      others, !metrics.empty()};
}

}  // namespace inferbudget
