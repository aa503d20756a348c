// Users store snapshots, so every version that was ever written must stay readable. tests/fixtures holds one of each.
#include "readers/snapshot/snapshot.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/privacy.hpp"
#include "parse/strict_json.hpp"
#include "readers/snapshot/stored_outputs.hpp"

namespace inferbudget {
namespace {

using Out = nlohmann::ordered_json;
constexpr std::size_t kVersion = 1;

Out parts_json(const std::vector<Part>& parts) {
  Out out = Out::object();
  for (const Part& part : parts) out[part.name] = part.value;
  return out;
}

Out costs_json(const std::vector<Cost>& costs) {
  Out out = Out::array();
  for (const Cost& cost : costs) out.push_back({{"name", cost.name}, {"ms", cost.ms}, {"calls", cost.calls}});
  return out;
}

Out profile_json(const Profile& profile) {
  return {{"split", parts_json(profile.split)},
          {"kernels", costs_json(profile.kernels)},
          {"operations", costs_json(profile.operations)},
          {"allreduces", profile.allreduces},
          {"other_collectives", profile.other_collectives},
          {"longest_name", profile.longest.name},
          {"longest_ms", profile.longest.value},
          {"total_ms", profile.total_ms}};
}

/// Text that nobody chose is stored as a fingerprint, unless it is what tells the run's series apart.
Labels stored_extras(const Series& series, const std::map<std::string, std::set<std::string>>& values) {
  Labels extras = series.extras;
  for (auto& [name, value] : extras) {
    if (values.at(name).size() == 1) value = fingerprint(value);
  }
  return extras;
}

template <typename Item>
std::map<std::string, Item> by_name(const std::map<Stat, Item>& stats) {
  std::map<std::string, Item> named;
  for (const auto& [stat, item] : stats) named[stat.name()] = item;
  return named;
}

Out series_json(const Series& series, const Labels& extras) {
  Out out{{"selection", series.selection.text},
          {"metric", series.metric.name()},
          {"unit", canonical_unit(series.kind)},
          {"count", series.count}};
  const auto add = [&](const char* key, const auto& value) {
    if (!value.empty()) out[key] = value;
  };
  add("selection_id", series.selection.id);
  add("labels", series.labels);
  add("context", series.context);
  add("extras", extras);
  add("stats", by_name(series.stats));
  add("quantiles", series.quantiles);
  add("blocks", by_name(series.blocks));
  add("stages", parts_json(series.stages));
  add("findings", series.findings);
  add("problem", series.problem);
  if (series.nonfinite > 0) out["nonfinite"] = series.nonfinite;
  if (series.all_failed) out["all_failed"] = true;
  if (series.outputs) out["outputs"] = outputs_json(series);
  if (series.is_comparison() && out["outputs"].is_null())
    out["problem"] = "it has too many outputs for a snapshot; give the budget a reference";
  if (series.tokens.prompt) out["prompt_tokens"] = *series.tokens.prompt;
  if (series.tokens.output) out["output_tokens"] = *series.tokens.output;
  return out;
}

std::vector<Cost> read_costs(const StrictJson& profile, std::string_view key) {
  std::vector<Cost> costs;
  for (const StrictJson& cost : profile.objects(key)) {
    costs.push_back({cost.text("name"), cost.number("ms").value_or(0), cost.number("calls").value_or(0)});
  }
  return costs;
}

Profile read_profile(const StrictJson& json) {
  std::vector<Cost> operations = read_costs(json, "operations");
  for (Cost& cost : operations) cost.name = shown_label("", cost.name);
  return {json.parts("split"),
          read_costs(json, "kernels"),
          operations,
          json.numbers("allreduces"),
          json.numbers("other_collectives"),
          {json.text("longest_name"), json.number("longest_ms").value_or(0)},
          json.number("total_ms").value_or(0)};
}

Stat read_stat(const StrictJson& json, const std::string& name) {
  const auto stat = Stat::parse(name);
  if (!stat) json.fail(name);
  return *stat;
}

std::vector<Selection> read_selections(const StrictJson& source) {
  const Strings texts = source.texts("selections");
  Strings ids = source.texts("selection_ids");
  ids.resize(texts.size());
  return std::views::zip_transform([](const auto& text, const auto& id) { return Selection{text, id}; }, texts, ids) |
         std::ranges::to<std::vector>();
}

Series read_series(const StrictJson& json, const std::shared_ptr<const Source>& source) {
  Series series{source,
                {json.text("selection"), json.text("selection_id")},
                json.text("metric"),
                shown_labels(json.labels("labels")),
                shown_labels(json.labels("context")),
                {},
                kind_of_canonical(json.text("unit")),
                json.count("count"),
                json.count("nonfinite")};
  for (const Part& stat : json.parts("stats")) series.stats[read_stat(json, stat.name)] = stat.value;
  for (const auto& [name, value] : json.labels("extras")) series.extras[shown_word(name)] = shown_word(value);
  series.tokens = {json.number("prompt_tokens"), json.number("output_tokens")};
  series.quantiles = json.numbers("quantiles");
  if (!series.quantiles.empty() && series.quantiles.size() != std::min(series.count, kGrid.size()))
    json.fail("quantiles");
  if (const auto blocks = json.object("blocks")) {
    for (const std::string& stat : blocks->keys()) {
      const std::vector<double>& values = series.blocks[read_stat(json, stat)] = blocks->numbers(stat);
      if (values.size() < 2) json.fail("blocks");
    }
  }
  if (auto outputs = read_outputs(json); !outputs.empty())
    series.outputs = std::make_shared<std::vector<Output>>(std::move(outputs));
  series.stages = json.parts("stages");
  series.findings = json.texts("findings");
  series.problem = json.text("problem");
  series.all_failed = json.flag("all_failed");
  return series;
}

}  // namespace

std::string write_snapshot(const Run& run) {
  std::map<std::string, std::set<std::string>> extras;
  std::map<const Source*, std::vector<const Series*>> by_source;
  for (const Series& series : run.series) {
    for (const auto& [name, value] : series.extras) extras[name].insert(value);
    by_source[series.source.get()].push_back(&series);
  }
  // Written a piece at a time: a tree of a large run would take many times the memory of its text.
  const auto dump = [](const Out& json) { return json.dump(-1, ' ', false, Out::error_handler_t::replace); };
  const auto reopened = [&](const Out& object, std::string_view key) {
    std::string text = dump(object);
    text.pop_back();
    return fmt::format("{},\"{}\":[", text, key);
  };
  const auto each = [](const std::vector<Selection>& selections, auto part) {
    return selections | std::views::transform(part) | std::ranges::to<Strings>();
  };
  Out top{{kSnapshotKey, kVersion}, {"release", INFERBUDGET_VERSION}};
  if (!run.budget_path.empty()) top["budget"] = run.budget_path;
  std::string text = reopened(top, "sources");
  for (const auto& source : run.sources) {
    Out head{{"path", source->path},
             {"format", source->format},
             {"records", source->records},
             {"selections", each(source->selections, &Selection::text)},
             {"notes", source->notes}};
    if (!source->selections.empty() && !source->selections[0].id.empty())
      head["selection_ids"] = each(source->selections, &Selection::id);
    if (source->is_adaptive) head["adaptive"] = true;
    if (!source->definitions.empty()) head["definitions"] = source->definitions;
    if (source->profile) head["profile"] = profile_json(*source->profile);
    text += (source == run.sources.front() ? "\n" : ",\n") + reopened(head, "series");
    for (const Series* series : by_source[source.get()]) {
      text += (text.ends_with('[') ? "\n" : ",\n") + dump(series_json(*series, stored_extras(*series, extras)));
    }
    text += "]}";
  }
  return text + "]}\n";
}

Run read_snapshot(std::string text, const std::string& file, bool under_own_path) {
  JsonParser parser;
  const StrictJson snapshot(parser.parse(std::move(text), {file, 1}), file);
  const std::size_t version = snapshot.count(kSnapshotKey);
  if (version == 0) snapshot.fail(kSnapshotKey);
  if (version > kVersion) {
    throw Error(
        Place{file},
        "this snapshot (version {}) was made by inferbudget {}, which is newer than this {}; upgrade to read it",
        version, shorten(snapshot.text("release"), 40), INFERBUDGET_VERSION);
  }
  Run run;
  run.name = file;
  run.budget_path = snapshot.text("budget");
  for (const StrictJson& json : snapshot.objects("sources")) {
    const auto source =
        std::make_shared<Source>(Source{(under_own_path ? file + "/" : "") + json.text("path"), json.text("format"),
                                        json.count("records"), read_selections(json), json.texts("notes")});
    if (const auto profile = json.object("profile")) source->profile = read_profile(*profile);
    source->is_adaptive = json.flag("adaptive");
    source->definitions = json.text("definitions");
    run.sources.push_back(source);
    for (const StrictJson& series : json.objects("series")) run.series.push_back(read_series(series, source));
  }
  if (run.sources.empty()) snapshot.fail("sources");
  return run;
}

}  // namespace inferbudget
