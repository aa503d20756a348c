#include "readers/readers.hpp"

#include <algorithm>
#include <array>

#include "readers/snapshot/snapshot.hpp"
#include "readers/tensors/tensor_file.hpp"
#include "readers/text/text_file.hpp"
#include "readers/tools/tools.hpp"
#include "readers/trace/trace_file.hpp"

namespace inferbudget {
namespace {

bool is_unread_archive(std::string_view head) {
  using namespace std::string_view_literals;
  return std::ranges::any_of(std::array{"\xfd"
                                        "7zXZ\0"sv,
                                        "\x04\x22\x4d\x18"sv, "PK\x03\x04"sv},
                             [&](std::string_view mark) { return head.starts_with(mark); }) ||
         (head.starts_with("BZh") && head.substr(0, 10).ends_with("1AY&SY"));
}

Run refuse_archive(OpenedFile& file) {
  return file.not_data("this is not text, but xz, bzip2, lz4 or zip; of the compressions, only gzip and zstd are read");
}

bool is_report(const Value& first) {
  return std::ranges::none_of(std::array{"schema", "verdict", "checks"},
                              [&](const char* key) { return first[key].is_absent(); });
}

Run refuse_report(JsonFile& json) {
  json.file.must_be_data = json.file.is_named;
  return json.file.not_data("this is a report, not a run; `inferbudget snapshot` makes a file that stands in for one");
}

bool is_snapshot(const Value& first) { return !first[kSnapshotKey].is_absent(); }
Run read_snapshot_file(JsonFile& json) { return read_snapshot(json.file.stream.rest(), json.file.source->path, true); }

constexpr auto kReaders = std::to_array<Reader>({
    {.name = "safetensors", .has_signature = is_safetensors, .read = read_tensors<list_safetensors>},
    {.name = "npy", .has_signature = is_npy, .read = read_tensors<list_npy>},
    {.name = "npz", .has_signature = is_npz, .read = read_tensors<list_npz>},
    {.name = "gguf", .has_signature = is_gguf, .read = read_tensors<list_gguf>},
    {.name = "shard-index", .has_shape = is_shard_index, .has_no_format = true, .read_json = read_shard_index},
    {.name = "archive", .has_signature = is_unread_archive, .read = refuse_archive},
    {.name = "snapshot", .has_shape = is_snapshot, .has_no_format = true, .read_json = read_snapshot_file},
    {.name = "report", .has_shape = is_report, .has_no_format = true, .read_json = refuse_report},
    {.name = "trace", .has_shape = is_trace, .read_json = read_trace},
    {.name = "aprender", .reshape = reshape_aprender},
    {.name = "bencher", .has_shape = is_bencher, .reshape = reshape_bencher},
    {.name = "genai-perf", .reshape = reshape_genai_perf},
    {.name = "guidellm", .reshape = reshape_guidellm},
    {.name = "lm-eval", .reshape = reshape_lm_eval},
    {.name = "serving", .reshape = reshape_serving},
    {.name = "live-table", .read = read_live_table},
    {.name = "genai-perf-csv", .read = read_with<read_genai_perf_csv>},
    {.name = "llama-bench-markdown", .read = read_with<read_llama_bench_markdown>},
    {.name = "llama-perplexity", .read = read_with<read_llama_perplexity>},
    {.name = "mlperf", .read = read_with<read_mlperf>},
    {.name = "nccl-tests", .read = read_nccl_tests},
});

}  // namespace

std::span<const Reader> all_readers() { return kReaders; }

const Reader& reader_of(const Mapping& mapping) {
  static constexpr Reader kNone;
  const auto* const found = std::ranges::find(kReaders, mapping.reader, &Reader::name);
  return found == kReaders.end() ? kNone : *found;
}

}  // namespace inferbudget
