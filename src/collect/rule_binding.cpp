#include <algorithm>

#include "collect/rule.hpp"
#include "model/metric.hpp"

namespace inferbudget {

std::string span_field(const Query& query) { return query.metric.name() + fingerprint(query.span); }

std::vector<BoundRule> BoundRule::bind_all(const Mapping& mapping, const Query& query, const Binder& binder) {
  std::vector<BoundRule> bound;
  const auto bind = [&](const Rule& rule, std::optional<Kind> kind, bool inverted) {
    BoundRule one(rule, query, kind, inverted, binder);
    const bool is_whole = one.way_ == Way::field || one.fields_.size() == rule.sum.size() + rule.gaps.size();
    if (is_whole && (!one.fields_.empty() || !one.summaries_.empty())) bound.push_back(std::move(one));
  };
  const Metric& metric = query.metric;
  const auto kind = metric.is_known() ? metric.kind() : std::nullopt;
  if (const auto rules = mapping.metrics.find(metric.name()); rules != mapping.metrics.end()) {
    for (const Rule& rule : rules->second) {
      if (rule.inverse.empty()) bind(rule, kind, false);
      if (!mapping.metrics.contains(rule.inverse)) continue;
      for (const Rule& other : mapping.metrics.at(rule.inverse)) {
        if (other.inverse.empty()) bind(other, Metric(rule.inverse).kind(), true);
      }
    }
  } else if (!metric.is_known()) {
    bind({.field = {metric.name()}, .unit = query.unit}, kind, false);
  } else if (metric.role() == Role::span) {
    bind({.field = {span_field(query)}, .unit = Unit{kind.value_or(Kind::number), 1}}, kind, false);
  }
  return bound;
}

BoundRule::BoundRule(const Rule& rule, const Query& query, std::optional<Kind> kind, bool inverted,
                     const Binder& binder)
    : way_(!rule.sum.empty()    ? Way::sum
           : !rule.gaps.empty() ? Way::gaps
                                : Way::field),
      unit_(rule.unit),
      kind_(kind),
      inverted_(inverted),
      is_request_time_(query.metric.role() == Role::request_time),
      when_({rule.when}, binder, BoundFilter::Use::selection),
      count_(binder.fields(rule.count)),
      stat_(binder.fields({rule.stat})),
      unit_field_(binder.fields({rule.unit_field})) {
  for (const std::string& path : way_ == Way::sum ? rule.sum : way_ == Way::gaps ? rule.gaps : rule.field) {
    const auto accessor = binder.measure(path, kind);
    if (!accessor) continue;
    // A stated unit is about the field as it was named. A key that matched by its stem brings its own.
    auto unit = accessor->unit && !(accessor->is_exact && rule.unit) ? accessor->unit : rule.unit;
    if (!unit && query.unit && kind.value_or(query.unit->kind) == query.unit->kind) unit = query.unit;
    fields_.push_back({*accessor, conversion_from(unit)});
    if (query.unit && accessor->unit && !inverted && (!rule.unit || !query.metric.is_known()) &&
        !agree(*query.unit, *accessor->unit))
      fields_.back().conversion.fault = Conversion::Fault::other_unit;
  }
  for (const std::string& path : rule.summary) bind_summary(path, binder);
  if (query.with_stages && way_ != Way::sum && !inverted) bind_stages(rule, query, binder);
}

BoundRule::Conversion BoundRule::conversion_from(std::optional<Unit> unit) const {
  using enum Conversion::Fault;
  const Unit used = unit.value_or(Unit{kind_.value_or(Kind::number), 1});
  // Only a time or a size has no obvious unit.
  const bool lacks_unit = !unit && (kind_ == Kind::time || kind_ == Kind::memory);
  return {used.scale,
          !inverted_                ? used.kind
          : used.kind == Kind::time ? Kind::token_rate
                                    : Kind::time,
          lacks_unit                               ? no_unit
          : kind_.value_or(used.kind) != used.kind ? wrong_kind
                                                   : none};
}

bool BoundRule::has_own_kind(Row row) const {
  return unit_ || !kind_ || parse_unit(first_of(unit_field_, row).text()).value_or(Unit{}).kind == kind_;
}

bool BoundRule::measures_speed() const {
  const Kind kind = (fields_.empty() ? conversion_from(unit_) : fields_[0].conversion).kind;
  return kind == Kind::time || kind == Kind::token_rate || kind == Kind::frequency;
}

void BoundRule::bind_summary(const std::string& path, const Binder& binder) {
  constexpr std::string_view kHole = "{stat}";
  const std::size_t hole = path.find(kHole);
  const std::size_t dot = path.rfind('.', hole);
  const std::string prefix = lower(path.substr(0, hole));
  const std::string suffix = lower(path.substr(hole + kHole.size()));
  const bool is_flat = std::ranges::any_of(binder.all(), [&](const Value& field) {
    return lower(field.key()).starts_with(prefix) && lower(field.key()).ends_with(suffix);
  });
  own_fields_ = binder.all().size();
  if (is_flat) {
    summaries_.push_back({{}, prefix, suffix});
  } else if (const auto parent = dot == std::string::npos ? std::nullopt : binder.field(path.substr(0, dot))) {
    summaries_.push_back({parent, prefix.substr(dot + 1), suffix});
  }
}

/// Stages that turn out not to add up to the metric are dropped later, so a guess does no harm.
void BoundRule::bind_stages(const Rule& rule, const Query& query, const Binder& binder) {
  for (const std::string& glob : rule.stages) {
    for (const Accessor& stage : binder.fields_in(query.metric.kind().value_or(Kind::number))) {
      const bool is_own =
          std::ranges::any_of(fields_, [&](const Field& field) { return field.accessor.field == stage.field; });
      const bool is_per_token = is_one_of(parse_field_name(stage.name).stem, {"tpot", "itl"});
      if (!is_own && !is_per_token && stages_.size() < 16 && glob_matches(glob, stage.name))
        stages_.push_back({stage, conversion_from(stage.unit)});
    }
  }
  if (stages_.size() < 2) stages_.clear();
}

}  // namespace inferbudget
