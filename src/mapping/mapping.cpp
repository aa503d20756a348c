#include "mapping/mapping.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "model/metric.hpp"

namespace inferbudget {
namespace {

using yaml::Node;

/// A file is offered to the formats in this order.
constexpr unsigned char kBuiltin[] = {
#embed "builtin/founding.yaml" suffix(, )
#embed "builtin/serving.yaml" suffix(, )
#embed "builtin/llama-bench.yaml" suffix(, )
#embed "builtin/mlperf.yaml" suffix(, )
#embed "builtin/answers.yaml" suffix(, )
#embed "builtin/devices.yaml" suffix(, )
#embed "builtin/harnesses.yaml" suffix(, )
#embed "builtin/plain.yaml" suffix(, )
};

Rule parse_rule(const Node& node, const std::string& metric) {
  Rule rule;
  if (node.is_scalar()) {
    rule.field = node.texts();
    return rule;
  }
  const std::map<std::string, Strings*> lists{{"field", &rule.field}, {"sum", &rule.sum},
                                              {"gaps", &rule.gaps},   {"summary", &rule.summary},
                                              {"count", &rule.count}, {"stages", &rule.stages}};
  for (const Node& entry : node.entries(
           {"field", "sum", "gaps", "summary", "stat", "inverse", "count", "stages", "unit", "unit_field", "when"})) {
    const std::string key = entry.key();
    if (lists.contains(key)) *lists.at(key) = entry.texts();
    if (key == "stat") rule.stat = entry.text();
    if (key == "unit_field") rule.unit_field = entry.text();
    if (key == "when") rule.when = entry.filter();
    if (key == "inverse") rule.inverse = entry.one_of({metric == "tpot" ? "decode_tok_s" : "tpot"});
    if (key == "inverse" && metric != "tpot" && metric != "decode_tok_s")
      entry.fail("only tpot and decode_tok_s are inverses");
    if (key == "unit") rule.unit = entry.unit();
    if (const Metric known(metric); key == "unit" && known.is_known() && known.kind() != entry.unit().kind)
      entry.fail(fmt::format("{} is measured in {}", metric, join(unit_names(known.kind()))));
    if (key == "summary" &&
        !std::ranges::all_of(rule.summary, [](const auto& path) { return path.contains("{stat}"); })) {
      entry.fail("a summary's path needs {stat} where the statistic's name stands");
    }
  }
  const int ways = (rule.field.empty() && rule.summary.empty() ? 0 : 1) + (rule.sum.empty() ? 0 : 1) +
                   (rule.gaps.empty() ? 0 : 1) + (rule.inverse.empty() ? 0 : 1);
  if (ways != 1) node.fail("give one of field (or summary, or both), sum, gaps and inverse");
  return rule;
}

void parse_metrics(const Node& metrics, Mapping& mapping) {
  for (const Node& metric : metrics.entries()) {
    const std::string name = Metric(metric.key()).is_known() ? metric.key() : metric.name();
    if (Metric(name).is_tally()) metric.fail_at_key("this metric comes from failed, invalid, failures and nonfinite");
    mapping.metrics[name].clear();
    for (const Node& rule : metric.items()) mapping.metrics[name].push_back(parse_rule(rule, name));
  }
}

NamedFields parse_named_fields(const Node& node) {
  NamedFields fields;
  if (node.is_map()) {
    for (const Node& entry : node.entries()) fields[entry.name()] = entry.texts();
  } else {
    for (const std::string& path : node.texts()) fields[path.substr(path.starts_with("$.") ? 2 : 0)] = {path};
  }
  return fields;
}

AnyOf parse_any_of(const Node& node) {
  AnyOf filters;
  for (const Node& item : node.items()) filters.push_back(item.filter());
  return filters;
}

/// `mapping` is the format that this one extends. How files are recognised is not inherited.
Mapping parse_mapping(const Node& node, Mapping mapping, bool is_builtin) {
  mapping.name = node.name();
  mapping.match.clear();
  mapping.contains.clear();
  const std::map<std::string, Strings*> lists{{"files", &mapping.files},
                                              {"match", &mapping.match},
                                              {"columns", &mapping.columns},
                                              {"settings", &mapping.settings},
                                              {"failures", &mapping.failures},
                                              {"successes", &mapping.successes},
                                              {"attempts", &mapping.attempts},
                                              {"title", &mapping.title},
                                              {"failure_rate", &mapping.failure_rate},
                                              {"totals_in", &mapping.totals_in},
                                              {"outputs", &mapping.outputs},
                                              {"logprobs", &mapping.logprobs},
                                              {"pair_by", &mapping.pair_by},
                                              {"prompt_tokens", &mapping.prompt_tokens},
                                              {"output_tokens", &mapping.output_tokens},
                                              {"total_prompt_tokens", &mapping.total_prompt_tokens},
                                              {"total_output_tokens", &mapping.total_output_tokens}};
  const std::map<std::string, AnyOf*> filters{{"skip", &mapping.skip},       {"warmup", &mapping.warmup},
                                              {"failed", &mapping.failed},   {"unsuccessful", &mapping.unsuccessful},
                                              {"invalid", &mapping.invalid}, {"nonfinite", &mapping.nonfinite}};
  Strings keys{"extends",  "contains", "pattern", "decimal", "records",
               "separate", "adaptive", "labels",  "context", "metrics"};
  for (const auto& list : lists) keys.push_back(list.first);
  for (const auto& filter : filters) keys.push_back(filter.first);
  if (is_builtin) keys.emplace_back("reader");

  for (const Node& entry : node.entries(keys)) {
    const std::string key = entry.key();
    if (lists.contains(key)) *lists.at(key) = entry.texts();
    if (filters.contains(key)) *filters.at(key) = parse_any_of(entry);
    if (!is_builtin && !is_one_of(key, {"files", "match", "contains"}))
      mapping.definition = fingerprint(mapping.definition + key + entry.flattened());
    if (key == "contains") mapping.contains = is_builtin ? entry.text() : entry.pattern();
    if (key == "reader") mapping.reader = entry.is_null() ? "" : entry.text();
    if (key == "records") mapping.records = entry.text();
    if (key == "adaptive") mapping.adaptive = entry.boolean();
    if (key == "separate") mapping.separate = entry.boolean();
    if (key == "decimal")
      mapping.decimal = entry.one_of({"point", "comma"}) == "point" ? Decimal::point : Decimal::comma;
    if (key == "labels") mapping.labels = parse_named_fields(entry);
    if (key == "context") mapping.context = parse_named_fields(entry);
    if (mapping.context.size() > 64) entry.fail("a format can have at most 64 context fields");
    if (key == "metrics") parse_metrics(entry, mapping);
    for (const Node& item : key == "pattern" ? entry.items() : std::vector<Node>()) {
      mapping.pattern.push_back(item.pattern(true));
    }
  }
  return mapping;
}

Mapping parse_builtin(const Node& all, const Node& node) {
  const Node* const base = node.find("extends");
  return parse_mapping(node, base != nullptr ? parse_builtin(all, *all.find(base->text())) : Mapping(), true);
}

}  // namespace

const std::vector<Mapping>& builtin_formats() {
  static const std::vector<Mapping> formats = [] {
    const Node all = Node::parse("built-in formats", {std::begin(kBuiltin), std::end(kBuiltin)});
    std::vector<Mapping> parsed;
    for (const Node& node : all.entries()) parsed.push_back(parse_builtin(all, node));
    return parsed;
  }();
  return formats;
}

const Mapping& builtin_format(std::string_view name) {
  return *std::ranges::find(builtin_formats(), name, &Mapping::name);
}

std::vector<Mapping> parse_formats(const Node& formats) {
  Strings bases;
  for (const Mapping& format : builtin_formats()) bases.push_back(format.name);
  std::vector<Mapping> parsed;
  for (const Node& node : formats.entries()) {
    const Node* const base = node.find("extends");
    parsed.push_back(parse_mapping(node, builtin_format(base != nullptr ? base->one_of(bases) : "plain"), false));
    const Mapping& mapping = parsed.back();
    if (mapping.files.empty() && mapping.match.empty() && mapping.contains.empty()) {
      node.fail_at_key("say which files have this format, with files, match or contains");
    }
  }
  return parsed;
}

}  // namespace inferbudget
