#pragma once

#include "readers/json/json_file.hpp"
#include "readers/tensors/tensor.hpp"

namespace inferbudget {

/// Scans the tensors for NaN and infinities, and keeps them as outputs for the budgets that compare them.
Run read_listed_tensors(OpenedFile& file, std::vector<Tensor> tensors);

template <std::vector<Tensor> (*kList)(const ByteFile&)>
Run read_tensors(OpenedFile& file) {
  return read_listed_tensors(file, kList(ByteFile(file.stream)));
}

/// model.safetensors.index.json, which names the shards of a checkpoint.
bool is_shard_index(const Value& first);
Run read_shard_index(JsonFile& json);

}  // namespace inferbudget
