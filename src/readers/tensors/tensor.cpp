#include "readers/tensors/tensor.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/parallel.hpp"

namespace inferbudget {
namespace {

/// So much is read at a time, which stays in a core's cache, and so many of those make one thread's task.
constexpr std::size_t kChunkBytes = limits::kMiB / 4;
constexpr std::size_t kChunksInTask = 32;

/// Its bytes in row-major order.
std::vector<char> transposed(const Tensor& tensor) {
  if (tensor.bytes() > limits::kRecordBytes)
    throw Error("'{}' is in Fortran order and larger than {} MiB, so it cannot be compared", tensor.name,
                limits::kRecordBytes / limits::kMiB);
  const std::size_t width = tensor.type->block_bytes;
  std::vector<char> stored(tensor.bytes());
  std::vector<char> ordered(stored.size());
  tensor.read(0, stored);
  for (std::size_t i = 0; i < stored.size() / width; ++i)
    std::copy_n(&stored[i * width], width, &ordered[tensor.position_of(i) * width]);
  return ordered;
}

}  // namespace

std::size_t Tensor::bytes() const {
  const std::size_t elements = Output::size_of(shape);
  if (elements % type->block_elements != 0) throw Error("'{}' is not whole blocks of {}", name, type->name);
  return elements / type->block_elements * type->block_bytes;
}

void Tensor::read(std::size_t from, std::span<char> into) const {
  file.read(offset + from, into);
  if (is_big_endian) std::ranges::for_each(into | std::views::chunk(type->block_bytes), std::ranges::reverse);
}

std::size_t Tensor::position_of(std::size_t stored) const {
  if (!is_column_major) return stored;
  std::size_t position = 0;
  for (const std::size_t extent : shape) position = position * extent + std::exchange(stored, stored / extent) % extent;
  return position;
}

Output Tensor::output() const {
  using enum Output::Form;
  Tensor own = *this;
  if (type->decode == nullptr) own = {name, &data_type_named("U8"), {bytes()}, file, offset};
  const auto ordered = std::make_shared<std::pair<std::once_flag, std::vector<char>>>();
  const auto decode = [own, ordered](std::size_t first, std::span<double> into) {
    const std::size_t width = own.type->block_bytes;
    if (own.is_column_major) {
      std::call_once(ordered->first, [&] { ordered->second = transposed(own); });
      return own.type->decode(ordered->second.data() + first * width, into);
    }
    thread_local std::vector<char> buffer;
    buffer.resize(into.size() * width);
    own.read(first * width, buffer);
    own.type->decode(buffer.data(), into);
  };
  return {.key = name,
          .form = type->decode == nullptr   ? opaque
                  : type->is_whole_number() ? whole_numbers
                                            : fractions,
          .shape = own.shape,
          .read = decode,
          .atol = type->atol,
          .rtol = type->rtol,
          .holds_token_ids = type->is_whole_number(),
          .is_blank = bytes() == 0};
}

std::vector<Damage> scan(const std::vector<Tensor>& tensors, std::size_t threads, const Progress& progress) {
  const auto chunk_of = [](const Tensor& tensor) { return kChunkBytes - kChunkBytes % tensor.type->block_bytes; };
  std::vector<std::pair<std::size_t, std::size_t>> tasks;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const std::size_t bytes = tensors[i].type->scan != nullptr ? tensors[i].bytes() : 0;
    for (std::size_t at = 0; at < bytes; at += kChunksInTask * chunk_of(tensors[i])) tasks.emplace_back(i, at);
  }
  std::vector<Damage> damage(tensors.size());
  std::mutex mutex;
  parallel_for(tasks.size(), threads, [&](std::size_t task) {
    const auto [index, begin] = tasks[task];
    const Tensor& tensor = tensors[index];
    const DataType& type = *tensor.type;
    const std::size_t end = std::min(tensor.bytes(), begin + kChunksInTask * chunk_of(tensor));
    std::vector<char> buffer;
    for (std::size_t at = begin; at < end; at += buffer.size()) {
      buffer.resize(std::min(chunk_of(tensor), end - at));
      tensor.read(at, buffer);
      std::vector<std::size_t> found;
      type.scan(buffer, type.block_bytes, found);
      const std::scoped_lock lock(mutex);
      damage[index].count += found.size();
      for (const std::size_t block : found)
        damage[index].first =
            std::min(damage[index].first, tensor.position_of((at / type.block_bytes + block) * type.block_elements));
    }
    if (progress) progress(end - begin);
  });
  return damage;
}

}  // namespace inferbudget
