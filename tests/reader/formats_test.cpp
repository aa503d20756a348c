// Each sample is made up, in the shape that its tool writes.
#include <cmath>

#include "support.hpp"

namespace inferbudget::test {
namespace {

const Series& series_of(const Run& run, std::string_view metric) {
  const auto found = std::ranges::find(run.series, metric, &Series::metric);
  REQUIRE(found != run.series.end());
  return *found;
}

Run fixture(const std::string& name) { return read_text(project_file("tests/fixtures/" + name), name); }

}  // namespace

TEST_CASE("OpenVLA's first token is every stage up to the end of prefill") {
  const std::string stages = R"({"tokenize_ms": 1, "image_preprocess_ms": 2, "host_to_device_ms": 3, "prefill_ms": )";
  const Run run = read_text(stages + "500, \"phase\": \"warmup\"}\n" + stages + "100}\n" + stages +
                            "1, \"valid_action\": false}\n");
  CHECK(value(run, "ttft", "mean") == 106);
  CHECK(value(run, "errors", "sum") == 1);
  CHECK(series_of(run, "ttft").stages.back() == Part{"prefill_ms", 100});
}

TEST_CASE("bonsai's gaps run from the first token through each callback") {
  const Run run = read_text(R"({"rows": [{"phase": "cold", "first_token_latency_ns": 9e9, "decode_steady_tok_s": 1},
    {"phase": "warm1", "first_token_latency_ns": 2e9, "decode_steady_tok_s": 8,
     "ternary_decode_intervals": [{"callback_ns": 2.1e9}, {"callback_ns": 2.4e9}]}]})");
  CHECK(value(run, "ttft") == 2000);
  CHECK(value(run, "itl", "max") == 300);
  CHECK(value(run, "decode_tok_s") == 8);
}

TEST_CASE("aprender's times come from timestamps, and its NaNs from flags") {
  const Run run = fixture("aprender.txt");
  CHECK(value(run, "ttft") == 600);
  CHECK(value(run, "decode_tok_s") == 50);
  CHECK(value(run, "nonfinite", "sum") == 1);
  CHECK_SAYS(series_of(run, "nonfinite").findings[0], "TRANSFORMER_BLOCK");
}

TEST_CASE("a tensor counts once, and a status other than pass is an error") {
  const Run run = read_text(
      R"({"status": "fail", "tensors": [{"path": "a", "finite": true}, {"path": "b.c", "finite": false, "min": NaN, "max": NaN}]})");
  CHECK(value(run, "nonfinite", "sum") == 1);
  CHECK(value(run, "errors", "sum") == 1);
  CHECK_SAYS(series_of(run, "nonfinite").findings[0], "b.c");
}

TEST_CASE("vLLM's arrays count only requests that worked") {
  const Run run = fixture("vllm-detailed.json");
  CHECK(value(run, "ttft", "mean") == 150);
  CHECK(value(run, "tpot") == 15);
  CHECK(value(run, "errors", "sum") == 2);
  CHECK(value(run, "error_rate", "mean") == 0.5);
}

TEST_CASE("vLLM's summaries flip into rates, and zeros from a failed run are no result") {
  const Run run = fixture("vllm-summary.json");
  CHECK(value(run, "decode_tok_s", "p1") == 50);
  CHECK(!series_of(run, "decode_tok_s").value(Stat::mean));
  CHECK(series_of(run, "ttft").labels == Labels{{"concurrency", "8"}, {"rate", "inf"}});
  CHECK(
      refusal(
          R"({"model_id": "m", "num_prompts": 9, "completed": 0, "duration": 1, "output_throughput": 0, "median_ttft_ms": 0})") ==
      "every request failed");
}

TEST_CASE("SGLang says nothing of failures, and its unlimited rate is no fault") {
  const Run run = read_text(
      R"({"request_rate": Infinity, "completed": 5, "total_output_tokens_retokenized": 1, "mean_e2e_latency_ms": 70})");
  CHECK(run.sources[0]->format == "sglang");
  CHECK(value(run, "e2e_latency", "mean") == 70);
  CHECK(values(run, "errors").empty());
  CHECK(values(run, "nonfinite", "sum") == std::vector{0.0});
}

TEST_CASE("vLLM's offline benchmarks") {
  CHECK(value(read_text(R"({"avg_latency": 2, "latencies": [1, 3], "percentiles": {}})"), "e2e_latency") == 2000);
  const Run run =
      read_text(R"({"elapsed_time": 2, "num_requests": 3, "total_num_tokens": 9, "tokens_per_second": 4.5})");
  CHECK(value(run, "time") == 2000);
  CHECK(values(run, "output_tok_s").empty());
}

TEST_CASE("GenAI-Perf and AIPerf mean tpot by inter-token latency, and GB in decimal") {
  const Run json = read_text(
      R"({"input_config": {"concurrency": 4}, "request_latency": {"unit": "sec", "p50": 2}, "inter_token_latency": {"unit": "ms", "p50": 8},
    "telemetry_stats": {"gpu_memory_used": {"unit": "GB", "0": {"max": 0}, "1": {"max": 1.048576}}}})");
  CHECK(value(json, "e2e_latency") == 2000);
  CHECK(value(json, "decode_tok_s") == 125);
  CHECK(values(json, "peak_gpu_memory")[1] == doctest::Approx(1000));
  const Run csv = read_text(
      "METRIC, avg, p99\nRequest Latency (ms),\"1,234.50\",N/A\n\nMetric,Value\nRequest Count,9.00\nError Request "
      "Count,1.00\n",
      "a.csv");
  CHECK(value(csv, "e2e_latency", "mean") == 1234.5);
  CHECK(value(csv, "error_rate", "mean") == 0.1);
  const Run requests = read_text(
      R"({"metadata": {"request_start_ns": 1, "benchmark_phase": "warmup"}, "metrics": {"time_to_first_token": {"value": 90, "unit": "ms"}}}
    {"metadata": {"request_start_ns": 2, "benchmark_phase": "profiling"}, "metrics": {"time_to_first_token": {"value": 3, "unit": "ms"}}})");
  CHECK(value(requests, "ttft", "max") == 3);
}

TEST_CASE("GuideLLM's requests are used only if they are all there, and a sweep's points go by position") {
  const std::string report = project_file("tests/fixtures/guidellm.json");
  CHECK(value(read_text(report), "ttft") == 20);
  CHECK(value(read_text(replace_all(report, "\"successful\": 2", "\"successful\": 9")), "ttft", "p99.9") == 77);
  CHECK(series_of(read_text(replace_all(report, "async", "sweep")), "ttft").labels ==
        Labels{{"strategy", "constant"}, {"sweep_point", "1"}});
}

TEST_CASE("an invalid LoadGen run has figures and an error") {
  const Run summary = read_text(
      "MLPerf Results Summary\nResult is : INVALID\n99.00 percentile first token latency (ns)  : 5000000\nttft_latency "
      "(ns): 9\n",
      "s.txt");
  CHECK(value(summary, "ttft", "p99") == 5);
  CHECK(value(summary, "errors", "sum") == 1);
  const std::string start =
      ":::MLLOG {\"key\": \"loadgen_version\", \"value\": \"5\"}\n:::MLLOG {\"key\": "
      "\"result_time_to_output_token_mean\", \"value\": 2e6}\n";
  CHECK(value(read_text(start + R"(:::MLLOG {"key": "result_validity", "value": "VALID"})", "d.txt"), "tpot", "mean") ==
        2);
  CHECK_SAYS(refusal(start, "d.txt"), "cut short");
}

TEST_CASE("llama-bench's rows are prefill, decode or neither, in every output format") {
  for (const char* text : {
           R"([{"build_commit": "a", "n_prompt": 512, "n_gen": 0, "avg_ts": 900, "samples_ts": [890, 910]},
               {"build_commit": "a", "n_prompt": 0, "n_gen": 32, "avg_ts": 40, "samples_ts": [40]},
               {"build_commit": "a", "n_prompt": 8, "n_gen": 32, "avg_ts": 1, "samples_ts": [1]}])",
           "build_commit,n_prompt,n_gen,avg_ts,stddev_ts\n\"a\",\"512\",\"0\",\"900.0\",\"1.0\"\n\"a\",\"0\",\"32\","
           "\"40.0\",\"0.0\"\n",
           "found 1 device\n| model | test | t/s |\n| --- | ---: | ---: |\n| m | pp512 | 900.00 ± 1.00 |\n| m | tg32 @ "
           "d64 | 40.00 ± 0.00 |\n| m | pp8+tg32 | 1.00 ± 0.00 |\n",
       }) {
    CAPTURE(text);
    const Run run = read_text(text, "bench.out");
    CHECK(value(run, "prefill_tok_s", "mean") == 900);
    CHECK(value(run, "decode_tok_s", "mean") == 40);
  }
}

TEST_CASE("nvidia-smi's GPUs are apart, N/A is no zero, and a killed logger's last line is dropped") {
  const Run run = read_text(
      "index,  memory.used [MiB] , power.draw [W]\n0, 10 MiB, 5.5 W\n1, 30 MiB, 5.5 W\n0, [N/A], 6.0 W\n0, 20 MiB, 6.0 "
      "W\n1, 3",
      "smi.log");
  CHECK(values(run, "peak_gpu_memory", "max") == std::vector{20.0, 30.0});
  CHECK(values(run, "peak_gpu_memory", "min") == std::vector{10.0, 30.0});
}

TEST_CASE("Google Benchmark's aggregates are no samples") {
  const Run run = read_text(R"({"context": {}, "benchmarks": [
    {"run_name": "a", "run_type": "iteration", "real_time": 1, "time_unit": "s"},
    {"run_name": "a", "run_type": "aggregate", "aggregate_name": "stddev", "real_time": 0, "time_unit": "s"},
    {"run_name": "a", "run_type": "aggregate", "aggregate_name": "cv", "aggregate_unit": "percentage", "real_time": NaN},
    {"run_name": "b", "run_type": "aggregate", "aggregate_name": "median", "real_time": 5000, "time_unit": "us"},
    {"run_name": "c", "error_occurred": true, "real_time": 0, "time_unit": "ns"}]})");
  const std::vector<double> times = values(run, "time");
  CHECK(std::vector(times.begin(), times.begin() + 2) == std::vector{1000.0, 5.0});
  CHECK(std::isnan(times[2]));
  CHECK(values(run, "errors", "sum") == std::vector{0.0, 0.0, 1.0});
}

TEST_CASE("the general harnesses") {
  const Run hyperfine = read_text(
      R"({"results": [{"command": "curl -H 'Authorization: Bearer abcdef123456'", "mean": 2, "times": [1, 3], "exit_codes": [0, null]}]})");
  CHECK(value(hyperfine, "time") == 2000);
  CHECK(value(hyperfine, "errors", "sum") == 1);
  CHECK(series_of(hyperfine, "time").context.at("command") ==
        "curl -H … " + fingerprint("curl -H 'Authorization: Bearer ***'"));
  CHECK(
      value(read_text(
                R"({"benchmarks": [{"fullname": "t", "stats": {"rounds": 50, "median": 0.25, "data": [9, "..."]}}]})"),
            "time") == 250);
  const Run custom =
      read_text(R"([{"name": "a", "unit": "us", "value": 500}, {"name": "b", "unit": "widgets", "value": 7}])");
  CHECK(value(custom, "time") == 0.5);
  CHECK(values(custom, "value") == std::vector{0.5, 7.0});
  CHECK(value(read_text(R"({"a": {"latency": {"value": 3e6, "lower_value": 1}}})"), "time") == 3);
}

TEST_CASE("plain records' own counts of failures and NaNs are believed") {
  CHECK(value(read_text(R"({"ttft_ms": 1, "completed": 30, "failed": 10})"), "error_rate", "mean") == 0.25);
  CHECK(value(read_text(R"({"ttft_ms": 1, "error_rate_pct": 5})"), "error_rate", "mean") == 0.05);
  CHECK(value(read_text(R"({"ttft_ms": 0, "status": "Failed"})"), "errors", "sum") == 1);
  CHECK(value(read_text(R"({"ttft_ms": 1, "nan_count": 3})"), "nonfinite", "sum") == 1);
  CHECK(values(read_text(R"({"ttft_ms": 1, "error": "", "error_ms": 4, "errors": []})"), "errors", "sum") ==
        std::vector{0.0});
}

}  // namespace inferbudget::test
