#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "parse/strict_json.hpp"
#include "report/report.hpp"

namespace inferbudget {
namespace {

using Out = nlohmann::ordered_json;
constexpr std::size_t kSchema = 1;

Out or_null(const std::optional<double>& value) { return value ? Out(*value) : Out(); }
Out or_null(const std::string& text) { return text.empty() ? Out() : Out(text); }
Out or_null(std::size_t count) { return count == 0 ? Out() : Out(count); }

std::string dump(const Out& json) {
  // A runner obeys "##[" anywhere in a line, and the report may be printed.
  return replace_all(json.dump(-1, ' ', false, Out::error_handler_t::replace), "##[", "##\\u005b");
}

Out check_json(const Check& check) {
  Out out = Out::object();
  out.get_ref<Out::object_t&>().reserve(27);
  out["name"] = check.name;
  out["metric"] = or_null(check.metric.name());
  out["stat"] = or_null(check.has_metric() ? check.stat.name() : "");
  out["labels"] = check.labels;
  out["subject"] = or_null(check.subject);
  out["unit"] = or_null(std::string(canonical_unit(check.kind)));
  out["value"] = or_null(check.value);
  out["samples"] = or_null(check.samples);
  out["max"] = or_null(check.max);
  out["min"] = or_null(check.min);
  out["max_regression"] = or_null(check.max_regression);
  out["baseline"] = or_null(check.baseline);
  out["change"] = or_null(check.change);
  out["change_low"] = or_null(check.change_low);
  out["change_high"] = or_null(check.change_high);
  out["detectable"] = or_null(check.detectable);
  out["runs"] = check.runs;
  out["baseline_runs"] = check.baseline_runs;
  out["runs_needed"] = or_null(check.runs_needed);
  out["history"] = check.history;
  out["line"] = or_null(check.line);
  out["verdict"] = name_of(check.outcome);
  out["complete"] = check.is_complete && check.outcome != Outcome::skipped;
  out["reason"] = or_null(check.reason);
  out["causes"] = check.causes;
  out["warnings"] = check.warnings;
  return out;
}

Outcome read_outcome(const StrictJson& json) {
  const auto outcome = outcome_named(json.text("verdict"));
  if (!outcome) json.fail("verdict");
  return *outcome;
}

Check read_check(const StrictJson& json) {
  return {.name = json.text("name"),
          .metric = json.text("metric"),
          .stat = Stat::parse(json.text("stat")).value_or(Stat()),
          .labels = json.labels("labels"),
          .subject = json.text("subject"),
          .kind = kind_of_canonical(json.text("unit")),
          .value = json.number("value"),
          .samples = json.count("samples"),
          .line = json.count("line"),
          .max = json.number("max"),
          .min = json.number("min"),
          .max_regression = json.text("max_regression"),
          .baseline = json.number("baseline"),
          .change = json.number("change"),
          .change_low = json.number("change_low"),
          .change_high = json.number("change_high"),
          .detectable = json.number("detectable"),
          .runs = json.count("runs"),
          .baseline_runs = json.count("baseline_runs"),
          .runs_needed = json.count("runs_needed"),
          .history = json.numbers("history"),
          .outcome = read_outcome(json),
          .is_complete = json.flag("complete") || !is_one_of("complete", json.keys()),
          .reason = json.text("reason"),
          .warnings = json.texts("warnings"),
          .causes = json.texts("causes")};
}

}  // namespace

std::string json_report(const Verdict& verdict) {
  std::string text = dump({{"schema", kSchema},
                           {"verdict", name_of(verdict.outcome)},
                           {"complete", verdict.is_complete()},
                           {"budget", or_null(verdict.budget_path)},
                           {"key", or_null(verdict.key)},
                           {"baseline", or_null(verdict.baseline)},
                           {"loosened", verdict.loosened},
                           {"notes", verdict.notes}});
  text.back() = ',';
  text += "\n\"checks\":[";
  for (const Check& check : verdict.checks)
    text.append(text.ends_with('[') ? "\n" : ",\n").append(dump(check_json(check)));
  return text + "\n]}\n";
}

Verdict parse_json_report(std::string text, const std::string& file) {
  JsonParser parser;
  const StrictJson json(parser.parse(std::move(text), {file, 1}), file);
  if (json.count("schema") != kSchema) throw Error(Place{file}, "not a JSON report of schema {}", kSchema);
  Verdict verdict{
      read_outcome(json), {}, json.text("budget"), json.text("key"), json.text("baseline"), json.texts("loosened"),
      json.texts("notes")};
  for (const StrictJson& check : json.objects("checks")) verdict.checks.push_back(read_check(check));
  if (verdict.checks.empty()) json.fail("checks");
  const bool is_overall = verdict.outcome <= Outcome::fail || verdict.outcome == Outcome::pass;
  const Outcome worst = std::ranges::min(verdict.checks, {}, &Check::outcome).outcome;
  if (!is_overall || (worst <= Outcome::fail && worst != verdict.outcome)) json.fail("verdict");
  return verdict;
}

}  // namespace inferbudget
