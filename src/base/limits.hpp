#pragma once

#include <cstddef>

/// Input past one of these is refused. docs/limits.md states them for users.
namespace inferbudget::limits {

constexpr std::size_t kMiB = std::size_t{1} << 20;
constexpr std::size_t kRecordBytes = 512 * kMiB;
constexpr std::size_t kJsonDepth = 256;
constexpr std::size_t kSeries = 200'000;
constexpr std::size_t kOutputs = 1'000'000;
/// A snapshot keeps so many outputs of a series, and so many of their numbers.
constexpr std::size_t kStoredOutputs = 100'000;
constexpr std::size_t kTensorHeaderBytes = 100'000'000;
constexpr std::size_t kSpanNames = 1'000'000;
/// Beyond kFreelyInflated bytes, a compressed file may not grow more than kInflation times.
constexpr std::size_t kFreelyInflated = 1024 * kMiB;
constexpr std::size_t kInflation = 1000;
constexpr std::size_t kYamlBytes = 4 * kMiB;
constexpr std::size_t kYamlDepth = 32;
/// Counted with aliases expanded.
constexpr std::size_t kYamlNodes = 200'000;

}  // namespace inferbudget::limits
