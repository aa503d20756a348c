#include "collect/accumulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/limits.hpp"
#include "collect/digest.hpp"

namespace inferbudget {
namespace {

/// The stages' means, if they add up to the metric's.
std::vector<Part> stages_of(const Accumulator& gathered, double mean) {
  std::vector<Part> stages = gathered.stages;
  for (Part& stage : stages) stage.value /= static_cast<double>(gathered.staged);
  const auto add_up = [&] {
    double sum = 0;
    for (const Part& stage : stages) sum += stage.value;
    return stages.size() >= 2 && std::abs(sum - mean) <= 0.1 * mean;
  };
  // Beside the stages that make it up, the time to the first token would count them twice.
  if (!add_up()) std::erase_if(stages, [](const Part& stage) { return parse_field_name(stage.name).stem == "ttft"; });
  return add_up() ? stages : std::vector<Part>();
}

void describe_tally(const Accumulator& found, const Query& query, Series& series) {
  const Accumulator::Rare& tally = found.rare();
  // A document's own count of failures is of the same requests as its records'; its NaNs are others.
  const double total =
      query.metric.counts_failures() ? std::max(tally.total, tally.document_total) : tally.total + tally.document_total;
  const double attempts = std::max({found.attempts, query.metric.counts_failures() ? total : 0, 1.0});
  series.kind = query.metric.role() == Role::error_rate ? Kind::ratio : Kind::count;
  series.count = static_cast<std::size_t>(std::min(attempts, 1e18));
  series.stats[Stat::mean] = total / attempts;
  if (query.metric.role() != Role::error_rate) series.stats[Stat::sum] = total;
  if (!tally.first_bad) return;
  const Finding& first = *tally.first_bad;
  if (query.metric.counts_failures()) {
    series.findings.push_back(fmt::format("{:g} of {:.0f} failed{}{}", total, attempts,
                                          first.line == 0 ? "" : ", first in " + first.place(), first.text));
    return;
  }
  series.findings.push_back("first in " + first.place() + first.text);
  if (tally.bad_records < 2) return;
  Strings fields;
  for (const auto& field : tally.bad_fields) {
    if (fields.size() < 4) fields.push_back(fields.size() < 3 ? field.first : "more");
  }
  const bool lasts = found.last_sound_record < first.record;
  series.findings.push_back(fmt::format(
      "in {:.0f} of {:.0f} records{}{}", tally.bad_records, attempts, lasts ? ", every one from there on" : "",
      fields.empty() ? "" : (fields.size() == 1 ? "; only in " : "; in ") + join(fields)));
}

}  // namespace

std::string Finding::place() const {
  return !line ? fmt::format("record {}", record) : *line == 0 ? "the result" : fmt::format("line {}", *line);
}

const Accumulator::Rare& Accumulator::rare() const {
  static const Rare nothing;
  return rare_ ? *rare_ : nothing;
}

bool Accumulator::has_data() const {
  return !samples.empty() || !rare().outputs.empty() || !rare().summary.empty() || rare().nonfinite > 0 ||
         rare().problem;
}

void Accumulator::add_other_stage(std::string_view name, double value) {
  auto stage = std::ranges::find(stages, name, &Part::name);
  if (stage == stages.end() && stages.size() < 32) stage = stages.insert(stage, {std::string(name), 0});
  if (stage != stages.end()) stage->value += value;
}

void Accumulator::absorb(Accumulator& later, std::size_t records_before, std::size_t first_line) {
  const auto adopt = [&](std::optional<Finding>& mine, const std::optional<Finding>& theirs) {
    if (mine || !theirs) return;
    mine = Finding{theirs->record + records_before,
                   theirs->line.transform([&](auto line) { return line + first_line; }), theirs->text};
  };
  if (const std::unique_ptr<Rare> news = std::move(later.rare_)) {
    Rare& own = change();
    adopt(own.first_bad, news->first_bad);
    adopt(own.problem, news->problem);
    if (!own.summary.empty() && news->summary.contains(own.summary.begin()->first))
      adopt(own.problem, Finding{1, {}, "a second summary has the same labels"});
    own.summary.merge(news->summary);
    own.summarised = std::max(own.summarised, news->summarised);
    for (const auto& [name, count] : news->bad_fields) {
      own.bad_fields[name] += count;
      if (own.bad_fields.size() > 4) own.bad_fields.erase(std::prev(own.bad_fields.end()));
    }
    own.outputs.append_range(news->outputs | std::views::take(limits::kOutputs + 1 - own.outputs.size()) |
                             std::views::as_rvalue);
    own.nonfinite += news->nonfinite;
    own.missing += news->missing;
    own.failed += news->failed;
    own.has_field = own.has_field || news->has_field;
    own.total += news->total;
    own.document_total += news->document_total;
    own.bad_records += news->bad_records;
    own.untimed += news->untimed;
    own.unanswered += news->unanswered;
  }
  if (kind && later.kind && kind != later.kind)
    adopt(change().problem, Finding{1, {}, "the unit changes to one of another kind"});
  if (!kind) kind = later.kind;
  samples.empty() ? samples.swap(later.samples) : samples.append(later.samples);
  later.samples.clear();
  for (std::size_t i = 0; i < later.stages.size(); ++i)
    add_stage(i, later.stages[i].name, std::exchange(later.stages[i].value, 0));
  for (const auto& [mine, theirs] : std::views::zip(tokens, later.tokens))
    mine = {mine.sum + std::exchange(theirs.sum, 0), mine.count + std::exchange(theirs.count, 0)};
  staged += std::exchange(later.staged, 0);
  attempts += std::exchange(later.attempts, 0);
  if (later.last_sound_record > 0) last_sound_record = records_before + std::exchange(later.last_sound_record, 0);
  is_used = std::exchange(later.is_used, false);
}

void Accumulator::describe(const Query& query, std::size_t threads, Series& series) && {
  const Rare& odd = rare();
  if (odd.problem) series.problem = (odd.problem->line == 0 ? "" : odd.problem->place() + ": ") + odd.problem->text;
  if (query.metric.is_tally()) return describe_tally(*this, query, series);
  series.kind = kind ? *kind : query.metric.kind().value_or(Kind::number);
  series.nonfinite = odd.nonfinite;
  series.tokens = {tokens[0].value(), tokens[1].value()};
  if (odd.first_bad) series.findings.push_back("first in " + odd.first_bad->place() + odd.first_bad->text);
  if (!samples.empty()) {
    digest(samples, query, threads, series);
  } else if (!odd.summary.empty()) {
    series.stats = odd.summary;
    series.count = odd.summarised;
  } else if (!has_data()) {
    series.all_failed = odd.failed > 0;
    series.problem = odd.failed > 0 ? "every request failed" : "no record has a value for it";
  }
  series.stages = stages_of(*this, series.value(Stat::mean).value_or(0));
  if (!odd.outputs.empty()) hand_over_outputs(query, series);
}

void Accumulator::hand_over_outputs(const Query& query, Series& series) {
  if (rare().outputs.size() <= limits::kOutputs) {
    series.outputs = std::make_shared<std::vector<Output>>(std::move(change().outputs));
  } else if (query.metric.compares_outputs()) {
    series.problem = fmt::format("more than {} outputs in one series", limits::kOutputs);
  }
}

}  // namespace inferbudget
