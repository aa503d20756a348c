#pragma once

// What a mapping cannot say cleanly about a tool's files. Each function here makes records, and the format that names
// it as its `reader` says what they mean.

#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "input/json_pointer.hpp"
#include "input/pipeline.hpp"

namespace inferbudget {

/// Takes a record that has been filled but not ended.
using Emit = std::function<void(Record&)>;
/// For readers that make their records one at a time.
void emit_into(Batch<Record>& batch, const std::function<void(const Emit&)>& read);

/// A JSON document on its way to the mapping engine.
struct Reshaping {
  Json json;
  /// The document's own fields, to which more may be added.
  Record& document;
  /// For records inside the document.
  Emit emit;
  /// The document only holds the records that were emitted.
  bool is_envelope = false;
  /// Keeps computed samples alive.
  std::deque<std::vector<double>> lists;
};

using Reshaper = void (*)(Reshaping&);
void reshape_aprender(Reshaping& trace);
void reshape_bencher(Reshaping& results);
void reshape_genai_perf(Reshaping& report);
void reshape_guidellm(Reshaping& report);
void reshape_serving(Reshaping& result);

using TextReader = void (*)(Stream&, const Pacing&, const BatchMaker<Record>&);
void read_nccl_tests(Stream& stream, const Pacing& pacing, const BatchMaker<Record>& make_batch);
void read_genai_perf_csv(Stream& stream, const Emit& emit);
void read_llama_bench_markdown(Stream& stream, const Emit& emit);
void read_mlperf(Stream& stream, const Emit& emit);

/// Null if the name is not of that kind.
Reshaper find_reshaper(std::string_view name);
TextReader find_text_reader(std::string_view name);

}  // namespace inferbudget
