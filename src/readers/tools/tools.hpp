#pragma once

// What a mapping cannot say cleanly about a tool's files. Each function here makes records, and the format that names
// it as its `reader` says what they mean.

#include "readers/json/documents.hpp"

namespace inferbudget {

bool is_bencher(const Value& first);

void reshape_aprender(Reshaping& trace);
void reshape_bencher(Reshaping& results);
void reshape_genai_perf(Reshaping& report);
void reshape_guidellm(Reshaping& report);
void reshape_lm_eval(Reshaping& report);
void reshape_serving(Reshaping& result);

void read_genai_perf_csv(Stream& stream, const Emit& emit);
void read_llama_bench_markdown(Stream& stream, const Emit& emit);
void read_llama_perplexity(Stream& stream, const Emit& emit);
void read_mlperf(Stream& stream, const Emit& emit);
Run read_nccl_tests(OpenedFile& file);

}  // namespace inferbudget
