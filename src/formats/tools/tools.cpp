#include "formats/tools/tools.hpp"

namespace inferbudget {

Reshaper find_reshaper(std::string_view name) {
  if (name == "aprender") return reshape_aprender;
  if (name == "bencher") return reshape_bencher;
  if (name == "genai-perf") return reshape_genai_perf;
  if (name == "guidellm") return reshape_guidellm;
  return name == "serving" ? reshape_serving : nullptr;
}

TextReader find_text_reader(std::string_view name) {
  if (name == "genai-perf-csv") return read_genai_perf_csv;
  if (name == "llama-bench-markdown") return read_llama_bench_markdown;
  if (name == "mlperf") return read_mlperf;
  return name == "nccl-tests" ? read_nccl_tests : nullptr;
}

}  // namespace inferbudget
