#include <cmath>

#include "base/error.hpp"
#include "budget/budget.hpp"

namespace inferbudget {
namespace {

using yaml::Node;

struct Written {
  double number;
  std::string unit;
};

Written split_quantity(const Node& node) {
  const std::string_view text = trim(node.text());
  std::size_t end = text.size();
  while (end > 0 && !is_digit(text[end - 1])) --end;
  const WrittenNumber number = read_number(text.substr(0, end), Decimal::point);
  if (number.status != WrittenNumber::Status::number || !std::isfinite(number.value) || number.unit) {
    node.fail("expected a number and its unit, such as 170 ms");
  }
  return {number.value, std::string(trim(replace_all(text.substr(end), "\u00a0", " ")))};
}

/// `kind` is what the metric measures, where that is known before any file is read.
Quantity parse_quantity(const Node& node, const std::string& metric, std::optional<Kind> kind) {
  const auto [number, unit_name] = split_quantity(node);
  const Strings units = unit_names(kind);
  const bool needs_unit = kind && kind != Kind::count && kind != Kind::number;
  if (unit_name.empty()) {
    if (needs_unit && number != 0 && metric != "accuracy")
      node.fail(fmt::format("{} needs a unit: {}", metric, join(units)));
    return {number, kind.value_or(Kind::number)};
  }
  const auto unit = parse_unit(unit_name);
  if (!unit) node.fail(fmt::format("'{}' is not one of {}{}", unit_name, join(units), suggestion(unit_name, units)));
  if (kind.value_or(unit->kind) != unit->kind) {
    node.fail(needs_unit ? fmt::format("{} is not measured in {}; use {}", metric, unit_name, join(units))
                         : fmt::format("{} is a {}, which takes no unit", metric,
                                       kind == Kind::count ? "count" : "plain number"));
  }
  return {number * unit->scale, unit->kind};
}

Tolerance parse_tolerance(const Node& node, const std::string& metric, std::optional<Kind> kind) {
  Tolerance tolerance;
  for (const Node& item : node.items()) {
    const auto [number, unit] = split_quantity(item);
    if (number < 0)
      item.fail("a tolerance is not negative: it is how much worse the metric may get, in either direction");
    if (unit == "%" ? tolerance.share.has_value() : tolerance.amount.has_value())
      item.fail("give at most one per cent and one quantity");
    if (unit == "%") {
      tolerance.share = number / 100;
    } else if (lower(unit) == "pp") {
      if (kind.value_or(Kind::ratio) != Kind::ratio) item.fail(fmt::format("pp is for shares, and {} is none", metric));
      tolerance.amount = {number / 100, Kind::ratio};
    } else if (unit.empty() && number != 0 && kind && kind != Kind::count && kind != Kind::number) {
      item.fail(fmt::format("write {:g}% or give {} a unit", number < 1 ? 100 * number : number, number));
    } else {
      tolerance.amount = parse_quantity(item, metric, kind);
    }
  }
  if (!tolerance.share && !tolerance.amount) node.fail("expected a tolerance, such as 5%");
  return tolerance;
}

void parse_selection(const Node& node, Budget& budget) {
  Query& query = budget.query;
  const Node* const metric = node.find("metric");
  if (metric == nullptr) node.fail("this budget has no metric");
  query.metric = Metric(lower(metric->text())).is_known() ? lower(metric->text()) : metric->text();
  if (query.metric.name().empty()) metric->fail("a value is missing here");
  if (const Node* by = node.find("by")) query.by = by->texts();
  if (const Node* where = node.find("where")) query.scope.where = where->filter();
  if (const Node* from = node.find("from")) query.scope.from = from->texts();
  if (const Node* span = node.find("span")) query.span = span->text();
  if (query.span.empty() == (query.metric.role() == Role::span)) {
    metric->fail("span_time, span_count and span_duration go with span, a name or a glob; no other metric does");
  }
  if (const Node* unit = node.find("unit")) {
    query.unit = unit->unit();
    if (query.metric.is_known() && query.metric.kind() != query.unit->kind)
      unit->fail(fmt::format("{} is measured in {}", query.metric.name(), join(unit_names(query.metric.kind()))));
  }
  if (const Node* stat = node.find("stat")) {
    const Strings stats{"min", "max", "mean", "median", "stddev", "sum", "count", "p95", "p99.9"};
    budget.stat = Stat::parse(stat->text());
    if (!budget.stat)
      stat->fail(fmt::format("'{}' is not one of {} or another pNN{}", stat->text(), join(stats),
                             suggestion(stat->text(), stats)));
  }
}

void parse_pairing(const Node& node, Query& query) {
  const auto key = [&](const char* name, bool fits) {
    const Node* const found = node.find(name);
    if (found != nullptr && !fits) found->fail_at_key(fmt::format("{} does not go with {}", name, query.metric.name()));
    return found;
  };
  const auto tolerance = [](const Node& written) {
    const auto [number, unit] = split_quantity(written);
    if (number < 0 || !unit.empty()) written.fail("expected a plain number, such as 1e-3");
    return number;
  };
  const bool compares = query.metric.compares_outputs();
  const bool matches = query.metric.role() == Role::match;
  Pairing& pairing = query.pairing;
  if (const Node* field = key("field", compares)) pairing.field = field->text();
  if (const Node* keys = key("pair_by", compares || query.metric.role() == Role::accuracy))
    pairing.pair_by = keys->texts();
  if (const Node* reference = key("reference", compares)) pairing.reference = reference->text();
  if (const Node* atol = key("atol", matches)) pairing.atol = tolerance(*atol);
  if (const Node* rtol = key("rtol", matches)) pairing.rtol = tolerance(*rtol);
  if (const Node* top = key("top_k", matches)) pairing.top_k = top->positive_integer();
}

Budget parse_budget(const Node& node) {
  static_cast<void>(node.entries(budget_keys()));
  Budget budget{.line = node.line()};
  parse_selection(node, budget);
  parse_pairing(node, budget.query);
  const std::string& metric = budget.query.metric.name();
  const auto kind = budget.stat == Stat::count ? Kind::count
                    : budget.query.unit        ? budget.query.unit->kind
                                               : budget.query.metric.kind();
  if (const Node* name = node.find("name")) budget.name = name->text();
  if (const Node* max = node.find("max")) budget.max = parse_quantity(*max, metric, kind);
  if (const Node* min = node.find("min")) budget.min = parse_quantity(*min, metric, kind);
  if (const Node* tolerance = node.find("max_regression"))
    budget.max_regression = parse_tolerance(*tolerance, metric, kind);
  if (const Node* samples = node.find("min_samples")) budget.min_samples = samples->positive_integer();
  if (const Node* series = node.find("series")) budget.series = series->positive_integer();
  if (const Node* severity = node.find("severity")) budget.warns_only = severity->one_of({"fail", "warn"}) == "warn";
  if (const Node* better = node.find("better")) {
    budget.better = better->one_of({"lower", "higher"}) == "lower" ? Better::lower : Better::higher;
    const Metric& known = budget.query.metric;
    if (known.is_known() && budget.stat != Stat::count && budget.stat != Stat::stddev &&
        budget.better != known.better({}))
      better->fail(fmt::format("for {}, {} is better", metric, budget.better == Better::lower ? "higher" : "lower"));
  }
  if (!budget.max && !budget.min && !budget.max_regression)
    node.fail("this budget has no limit; give max, min or max_regression");
  if (budget.max && budget.min && budget.min->value > budget.max->value) node.find("min")->fail("min is above max");
  return budget;
}

TraceOptions parse_trace(const Node& node) {
  TraceOptions options;
  for (const Node& entry : node.entries({"step", "collectives", "allreduces"})) {
    if (entry.key() == "step") {
      options.step = entry.text();
      continue;
    }
    for (const Node& pattern : entry.items()) {
      (entry.key() == "collectives" ? options.collectives : options.allreduces).push_back(pattern.pattern());
    }
  }
  return options;
}

}  // namespace

const Strings& budget_keys() {
  static const Strings keys{"metric", "stat",  "max",     "min",       "max_regression", "min_samples", "series",
                            "by",     "where", "from",    "severity",  "name",           "better",      "unit",
                            "span",   "field", "pair_by", "reference", "atol",           "rtol",        "top_k"};
  return keys;
}

BudgetFile parse_budget_file(const std::string& path, std::string text) {
  const Node root = Node::parse(path, std::move(text));
  if (root.is_null()) throw Error(Place{path}, "the file is empty; inferbudget init PATH writes a starter");
  BudgetFile file{path};
  for (const Node& entry : root.entries({"budgets", "formats", "trace"})) {
    if (entry.key() == "budgets") {
      for (const Node& budget : entry.items()) file.budgets.push_back(parse_budget(budget));
      continue;
    }
    if (entry.key() == "formats") file.formats = parse_formats(entry);
    if (entry.key() == "trace") file.trace = parse_trace(entry);
    file.definitions += entry.flattened();
  }
  add_implied_budgets(file.budgets);
  return file;
}

}  // namespace inferbudget
