#include "collect/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/hash.hpp"
#include "base/privacy.hpp"

namespace inferbudget {
namespace {

std::uint32_t token_hash(std::string_view token) { return static_cast<std::uint32_t>(hash_onto(0, token)); }

bool is_blank(const Value& value) {
  return value.is_container() ? std::ranges::all_of(value.children(), is_blank)
                              : value.is_null_or_absent() || trim(value.written()).empty();
}

/// Adds a value to the digest, and to the numbers while all of it is numbers in a regular shape.
void flatten(const Value& value, std::size_t depth, Output& output) {
  if (value.is_container()) {
    const std::size_t size = value.children().size();
    if (depth == output.shape.size() && output.numbers.empty()) output.shape.push_back(size);
    if (value.is_object() || depth >= output.shape.size() || output.shape[depth] != size)
      output.form = Output::Form::text;
    output.digest = hash_bytes(output.digest, size);
    // An object's keys may come in any order.
    auto children = value.children() | std::ranges::to<std::vector>();
    if (value.is_object()) std::ranges::stable_sort(children, {}, &Value::key);
    for (const Value& child : children) {
      if (value.is_object()) output.digest = hash_onto(output.digest, child.key());
      flatten(child, depth + 1, output);
    }
    return;
  }
  const auto number = value.type() != Value::Type::string || value.is_nonfinite() ? value.number() : std::nullopt;
  if (!number || depth != output.shape.size()) output.form = Output::Form::text;
  output.digest = number ? hash_bytes(output.digest, *number + 0.0) : hash_onto(output.digest + 1, value.written());
  if (number && std::floor(*number) != *number && output.form == Output::Form::whole_numbers)
    output.form = Output::Form::fractions;
  if (number) return output.numbers.push_back(*number);
  for (const auto word : std::views::split(value.written(), ' '))
    output.tokens.push_back(token_hash(std::string_view(word)));
}

Output output_of(const Value& value, std::string key, const std::string& field) {
  Output output{std::move(key), Output::Form::whole_numbers};
  flatten(value, 0, output);
  output.is_blank = is_blank(value);
  if (output.form == Output::Form::text) output.numbers = {};
  // A list of whole numbers may be an answer in token ids, unless its name says that it is something else.
  const std::string name = lower(field);
  output.holds_token_ids = output.form == Output::Form::whole_numbers &&
                           (name.contains("token") || name.contains("id") || name.contains("output"));
  return output;
}

}  // namespace

BoundOutputs::BoundOutputs(const Mapping& mapping, const Query& query, const Binder& binder)
    : top_k_(query.pairing.top_k) {
  const Pairing& pairing = query.pairing;
  for (const std::string& name : pairing.pair_by.empty() ? mapping.pair_by : pairing.pair_by)
    keys_.emplace_back(name, binder.label(name));
  if (!query.metric.compares_outputs()) return;
  const Strings& usual = query.metric.role() == Role::divergence ? mapping.logprobs : mapping.outputs;
  const std::string each = pairing.field + "[*]";
  fields_ = binder.fields(pairing.field.empty() ? usual : Strings{is_one_of(each, usual) ? each : pairing.field});
  if (query.metric.role() == Role::match) logprobs_ = binder.field("choices[0].logprobs");
}

std::string BoundOutputs::key_of(const PlacedRow& row, Accumulator& into) const {
  Strings parts;
  for (const auto& [name, field] : keys_) {
    const Value& value = field ? field->first(row.fields) : kAbsent;
    if (value.is_absent() && !into.rare().problem)
      into.change().problem = row.finding("there is no '" + name + "' to pair by");
    parts.push_back(name + "=" + shown_label(name, value.label()));
  }
  return join(parts);
}

void BoundOutputs::extract(const PlacedRow& row, Accumulator& into) const {
  // The first field that holds something, or else the first that is there.
  const Accessor* field = nullptr;
  std::vector<Value> values;
  for (const Accessor& candidate : fields_) {
    std::vector<Value> found;
    candidate.each(row.fields, [&](const Value& value) { found.push_back(value); }, false);
    const bool holds_something = !std::ranges::all_of(found, is_blank);
    if (holds_something || (field == nullptr && !found.empty()))
      std::tie(field, values) = std::pair(&candidate, std::move(found));
    if (holds_something) break;
  }
  if (field == nullptr) return;
  std::vector<Output>& outputs = into.change().outputs;
  const std::string key = key_of(row, into);
  const auto is_each = [](const Accessor::Step& step) { return step.key.empty() && !step.index; };
  // `texts[*]` is an output for each element; `content[*].logprob` is one output.
  if (!field->steps.empty() && is_each(field->steps.back()) && values[0].type() != Value::Type::numeral) {
    for (const auto& [i, value] : std::views::enumerate(values))
      outputs.push_back(output_of(value, key.empty() ? "" : key + ", " + std::to_string(i + 1), field->name));
    return;
  }
  const bool is_list = std::ranges::any_of(field->steps, is_each);
  add_tokens(row.fields,
             outputs.emplace_back(output_of(is_list ? Value(Value::Type::list, values) : values[0], key, field->name)));
}

void BoundOutputs::add_tokens(Row row, Output& output) const {
  const Value& logprobs = logprobs_ ? logprobs_->first(row) : kAbsent;
  const bool is_chat = logprobs["content"].is_list();
  const Row tokens = logprobs[is_chat ? "content" : "tokens"].elements();
  const Row tops = logprobs["top_logprobs"].elements();
  if (!tokens.empty()) output.tokens.clear();
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    output.tokens.push_back(token_hash((is_chat ? tokens[i]["token"] : tokens[i]).written()));
    // A chat response lists them; a completion maps each to its log-probability.
    std::vector<std::pair<double, std::uint32_t>> ranked;
    for (const Value& one : top_k_ == 0       ? Row()
                            : is_chat         ? tokens[i]["top_logprobs"].elements()
                            : i < tops.size() ? tops[i].members()
                                              : Row())
      ranked.emplace_back(std::fmax((is_chat ? one["logprob"] : one).number().value_or(0), -1e9),
                          token_hash(is_chat ? one["token"].written() : one.key()));
    std::ranges::sort(ranked, std::greater());
    output.likeliest.emplace_back(std::from_range, ranked | std::views::take(top_k_) | std::views::values);
  }
}

void BoundOutputs::keep_last_sample(const PlacedRow& row, Accumulator& into) const {
  std::string key = key_of(row, into);
  into.change().outputs.push_back(
      {.key = std::move(key), .form = Output::Form::fractions, .numbers = {into.samples.back()}});
}

}  // namespace inferbudget
