#include "readers/tensors/tensor_file.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "base/privacy.hpp"

namespace inferbudget {
namespace {

void require_whole(std::vector<Tensor>& tensors) {
  std::set<std::string> names;
  for (Tensor& tensor : tensors) {
    tensor.name = shown_label("", tensor.name);
    if (!names.insert(tensor.name).second) throw Error("there are two tensors called '{}'", shorten(tensor.name, 80));
    if (tensor.offset + tensor.bytes() > tensor.file.size())
      throw Error("the file is cut short at byte {}, inside '{}'", tensor.file.size(), shorten(tensor.name, 80));
  }
}

std::string describe(const Tensor& tensor, const Damage& damage) {
  const bool is_quantised = tensor.type->block_elements > 1;
  return fmt::format("{} has NaN or infinity in {} of its {} {}, first at {}", shorten(tensor.name, 120), damage.count,
                     Output::size_of(tensor.shape) / tensor.type->block_elements, is_quantised ? "blocks" : "values",
                     describe_index(damage.first, tensor.shape));
}

/// The mapping engine names the first tensor of each series. This adds what is wrong in it.
void add_details(const std::vector<Tensor>& tensors, const std::vector<Damage>& damage, Run& run) {
  for (Series& series : run.series) {
    if (series.findings.empty()) continue;
    for (const auto& [tensor, found] : std::views::zip(tensors, damage)) {
      if (found.count == 0 || !series.findings[0].contains("(" + shorten(tensor.name, 120) + ")")) continue;
      series.findings[0] = describe(tensor, found);
      break;
    }
  }
}

void add_outputs(const std::vector<Tensor>& tensors, const Query& query, Run& run) {
  std::vector<Output> outputs;
  for (const Tensor& tensor : tensors) {
    if (query.pairing.field.empty() || glob_matches(query.pairing.field, tensor.name))
      outputs.push_back(tensor.output());
  }
  if (outputs.empty() || !query.scope.where.empty()) return;
  run.series.push_back({.source = run.sources[0],
                        .selection = query.selection(),
                        .metric = query.metric,
                        .kind = query.metric.kind().value_or(Kind::number),
                        .outputs = std::make_shared<std::vector<Output>>(std::move(outputs))});
}

}  // namespace

Run read_listed_tensors(OpenedFile& file, std::vector<Tensor> tensors) {
  require_whole(tensors);
  file.mapping = &builtin_format("tensors");
  const std::vector<Query>& queries = file.start().queries;
  const std::vector<Damage> damage = scan(tensors, file.pacing.threads, file.progress);
  file.take_records([&](const Emit& emit) {
    for (const auto& [tensor, found] : std::views::zip(tensors, damage)) {
      Fields record;
      record.add("name", std::string_view(tensor.name));
      record.add("dtype", tensor.type->name);
      record.add("finite", {Value::Type::boolean, found.count == 0 ? "true" : "false"});
      emit(record.record());
    }
  });
  Run run = file.finish();
  add_details(tensors, damage, run);
  for (const Query& query : queries) {
    // Only a budget can say which tensors are log-probabilities.
    const bool is_unnamed = query.metric.role() == Role::divergence && query.pairing.field.empty();
    if (query.metric.compares_outputs() && !is_unnamed) add_outputs(tensors, query, run);
  }
  return run;
}

bool is_shard_index(const Value& first) { return first["weight_map"].is_object(); }

Run read_shard_index(JsonFile& json) {
  const std::filesystem::path folder = std::filesystem::path(json.file.source->path).parent_path();
  std::set<std::string> shards;
  for (const Value& shard : json.first.object["weight_map"].members())
    shards.insert(folder / std::filesystem::path(shard.text()).filename());
  std::vector<Tensor> tensors;
  for (const std::string& shard : shards) {
    // In a folder the shards are read anyway, and this only shows that none is missing.
    Stream stream = Stream::open(shard);
    try {
      if (json.file.is_named) tensors.append_range(list_safetensors(ByteFile(stream)));
    } catch (const Error& error) {
      throw Error(Place{shard}, "{}", error.cause);
    }
  }
  return json.file.is_named ? read_listed_tensors(json.file, std::move(tensors)) : Run();
}

}  // namespace inferbudget
