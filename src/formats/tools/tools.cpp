#include "formats/tools/tools.hpp"

namespace inferbudget {
namespace {

template <void (*Read)(Stream&, const Emit&)>
void on_one_thread(Stream& stream, const Pacing& /*pacing*/, const BatchMaker<Record>& make_batch) {
  emit_into(*make_batch(), [&](const Emit& emit) { Read(stream, emit); });
}

}  // namespace

void emit_into(Batch<Record>& batch, const std::function<void(const Emit&)>& read) {
  std::size_t pending = 0;
  read([&](Record& record) {
    record.end();
    batch.add(record);
    if (++pending % 4096 == 0) batch.commit(0);
  });
  batch.commit(0);
}

Reshaper find_reshaper(std::string_view name) {
  if (name == "aprender") return reshape_aprender;
  if (name == "bencher") return reshape_bencher;
  if (name == "genai-perf") return reshape_genai_perf;
  if (name == "guidellm") return reshape_guidellm;
  return name == "serving" ? reshape_serving : nullptr;
}

TextReader find_text_reader(std::string_view name) {
  if (name == "genai-perf-csv") return on_one_thread<read_genai_perf_csv>;
  if (name == "llama-bench-markdown") return on_one_thread<read_llama_bench_markdown>;
  if (name == "mlperf") return on_one_thread<read_mlperf>;
  return name == "nccl-tests" ? read_nccl_tests : nullptr;
}

}  // namespace inferbudget
