#include <fmt/format.h>
#include <rapidcheck.h>

#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

std::string vllm(std::string_view model, int concurrency, double ttft) {
  return fmt::format(
      R"({{"model_id": "{}", "num_prompts": 9, "completed": 9, "duration": 1, "output_throughput": 5, "max_concurrency": {}, "mean_ttft_ms": {}}})"
      "\n",
      model, concurrency, ttft);
}

}  // namespace

TEST_CASE("limits hold in the right direction and across units") {
  const Sandbox box({{"a.json", R"({"ttft_ms": 300, "decode_tok_s": 100, "ok": true, "queue_ms": 0})"},
                     {"b.json", R"({"ttft_s": 0.33, "decode_tok_s": 200, "ok": false, "queue_ms": 1})"}});
  CHECK(box.check("metric: ttft, max: 0.3 s\nmetric: ttft, max: 299.999 ms\nmetric: ttft, min: 1 s, severity: warn",
                  "a.json")
            .outcomes() == "pass fail warn");
  CHECK(box.check("metric: ttft, max_regression: 9%\nmetric: ttft, max_regression: 10%\nmetric: ttft, max_regression: "
                  "[5%, 31 ms]\n"
                  "metric: decode_tok_s, max_regression: 0%\nmetric: queue_ms, max_regression: 5%",
                  "b.json --baseline a.json")
            .outcomes() == "fail pass pass pass fail");
  CHECK(box.check("metric: decode_tok_s, max_regression: 5%", "a.json --baseline b.json").verdict.checks[0].change ==
        -0.5);
  CHECK(box.check("metric: ok, stat: mean, min: 90%", "b.json").outcomes() == "fail");
  CHECK_SAYS(box.check("metric: ttft, max: 1 ms", "b.json --baseline a.json").said, "the baseline breaks too");
}

TEST_CASE("a gate never passes for lack of evidence") {
  const Sandbox box({{"a.json", R"({"ttft_ms": 3, "depth": 4, "case": "x"})"},
                     {"warm.json", R"({"ttft_ms": 3, "phase": "cold"})"},
                     {"nan.json", R"({"ttft_ms": NaN})"},
                     {"hz.json", R"({"control_hz": 3})"},
                     {"empty.json", ""},
                     {"pictures/a.png", "PNG"},
                     {"summary.json", vllm("m", 1, 5)}});
  for (const auto& [budget, arguments, words] : std::vector<std::array<std::string, 3>>{
           {"metric: tftt, max: 5 ms", "a.json", "did you mean 'ttft'"},
           {"metric: ttft, max: 5 ms, where: {case: y}", "a.json", "no record with case=y"},
           {"metric: ttft, max: 5 ms, by: [csae]", "a.json", "did you mean 'case'"},
           {"metric: ttft, max: 5 ms, from: '*.csv'", "a.json", "matches none"},
           {"metric: ttft, max: 5 ms, min_samples: 2", "a.json", "fewer than min_samples"},
           {"metric: ttft, max: 5 ms, series: 2", "a.json", "demands 2"},
           {"metric: ttft, max: 5 ms, stat: stddev", "a.json", "has no stddev"},
           {"metric: ttft, max: 5 ms, stat: p95", "summary.json", "only mean"},
           {"metric: depth, max: 5 ms", "a.json", "has no unit"},
           {"metric: depth, max_regression: 5%", "a.json", "which way is better"},
           {"metric: ttft, max: 5 ms", "warm.json", "no ttft"},
           {"metric: ttft, max: 5 ms", "a.json empty.json", "empty"},
           {"metric: ttft, max: 5 ms", "a.json gone.json", "No such file"},
           {"metric: ttft, max: 5 ms", "pictures", "none of the files"},
           {"metric: ttft, max: 5 ms", "--runs a.json hz.json", "lacks this series"},
           {"metric: ttft, max: 5 ms", "a.json --baseline pictures", "none of its files"},
           {"metric: ttft, max: 5 ms", "a.json --no-such-option", "--help"},
           {"metric: ttft, max_regression: 5%", "a.json --baseline nan.json", "only NaN"},
           {"metric: ttft, max_regression: 5%", "a.json --baseline hz.json", "does not have"},
           {"metric: ttft, max_regression: 5%", "a.json --strict", "no baseline"},
       }) {
    const Result result = box.check(budget, arguments);
    CHECK_SAYS(result.said, words);
    CHECK(result.status == 2);
  }
  box.write("inferbudget.yaml", "budgets: []");
  CHECK(box.run("check a.json").status == 2);
}

TEST_CASE("a file with no results is no evidence that nothing went wrong") {
  const Sandbox box;
  for (const auto& [text, outcomes] : std::vector<std::array<std::string, 2>>{
           {"{}", "error error error"},
           {"[{}, {}]", "error error error"},
           {"{\"ttft_ms\": null}\n{\"ttft_ms\": null}\n", "error error error"},
           {R"({"results": []})", "error error error"},
           {R"({"seed": 1, "results": [{}]})", "error error error"},
           {R"({"seed": 1, "status": "ok", "errors": [], "episodes": []})", "error error error"},
           {R"({"seed": 1, "ttft_ms": []})", "error error error"},
           {R"({"seed": 1, "ttft_ms": null, "tenants": []})", "error error error"},
           {R"({"nan_count": 0, "bad_layers": []})", "pass pass pass"},
           {R"({"failed": 0, "passed": 12, "skipped": []})", "pass pass pass"},
           {R"({"message": "Not Found"})", "error error error"},
           {R"({"completed": 0, "failed": 0})", "error error error"},
           {R"({"error": "no device", "results": []})", "error fail fail"},
           {R"({"status": "ok"})", "error pass pass"},
           {R"([{"id": "a"}, {"id": "b"}])", "error pass pass"},
           {R"({"errors": 0, "requests": 9, "warnings": []})", "pass pass pass"},
           {R"({"completed": 9, "failed": 0, "tags": []})", "pass pass pass"},
           {R"({"ttft_ms": 3, "tags": []})", "pass pass pass"},
           {R"({"ttft_ms": 3, "cases": [{"name": "a"}]})", "pass pass pass"},
           {R"({"nonfinite": []})", "pass pass pass"},
           {R"({"loss": NaN, "tags": []})", "fail error error"},
           {"{\"in\": {\"loss\": null}}\n{\"in\": {\"loss\": \"0.5\"}}\n", "pass pass pass"},
       }) {
    box.write("a.json", text);
    CAPTURE(box.read("a.json"));
    const std::string budgets = "metric: nonfinite, max: 0\nmetric: errors, max: 0\nmetric: error_rate, max: 1%";
    CHECK(box.check(budgets, "a.json").outcomes() == outcomes);
    if (box.run("snapshot a.json -o s.json").status == 0) CHECK(box.check(budgets, "s.json").outcomes() == outcomes);
  }
  box.write("a.json", R"({"loss": 0.5, "tags": []})");
  CHECK_SAYS(box.check("metric: nonfinite, max: 0", "a.json").said, "no nonfinite can be counted in a.json");
  CHECK(box.check("metric: nonfinite, max: 0\nmetric: loss, max: 1", "a.json").outcomes() == "pass pass");
  box.write("b.json", R"({"results": [{"loss": 1}]})");
  CHECK_SAYS(box.check("metric: nonfinite, max: 0", "a.json b.json").said,
             "a.json: left out the file, which has no results");
}

TEST_CASE("failed requests fail the gate unless a budget covers them, and a stray NaN warns") {
  const Sandbox box("a.jsonl", R"({"case": "a", "ttft_ms": 1, "loss": NaN}
                                    {"case": "a", "error": "timeout"}
                                    {"case": "b", "ttft_ms": 1}
                                    {"case": "b", "ttft_ms": 900, "error": "timeout"})");
  CHECK(box.check("metric: ttft, stat: max, max: 5 ms", "a.jsonl").outcomes() == "pass fail warn");
  CHECK(box.check("metric: error_rate, max: 50%\nmetric: nonfinite, max: 1", "a.jsonl").outcomes() == "pass pass");
  CHECK(box.check("metric: error_rate, max: 50%, where: {case: a}\nmetric: errors, max: 1, where: {case: a}", "a.jsonl")
            .outcomes() == "pass pass fail warn");
  box.write("lost.jsonl", "{\"case\": \"a\", \"ttft_ms\": 1}\n{\"case\": \"b\", \"error\": \"oom\"}\n");
  CHECK(box.check("metric: ttft, max: 5 ms, by: [case]\nmetric: error_rate, max: 50%", "lost.jsonl").outcomes() ==
        "pass fail pass");
}

TEST_CASE("SGLang's missing requests show only against a baseline") {
  const std::string start = R"({"total_output_tokens_retokenized": 1, "mean_e2e_latency_ms": 7, "completed": )";
  const Sandbox box({{"a.jsonl", start + "100}"}, {"b.jsonl", start + "90}"}});
  CHECK(box.check("metric: e2e_latency, max: 1 s", "b.jsonl --baseline a.jsonl").outcomes() == "pass warn");
}

TEST_CASE("series match by what was measured") {
  const Sandbox box({{"main/x-20270101-101500.json", vllm("m", 1, 10) + vllm("m", 8, 20) + vllm("n", 8, 30)},
                     {"pr/y-20270102-111500.json", vllm("n", 8, 60) + vllm("m", 8, 20)},
                     {"pr/z.json", vllm("m", 16, 5)},
                     {"one.json", vllm("m", 1, 10)},
                     {"other-model.json", vllm("n", 1, 10)},
                     {"twice.json", vllm("m", 1, 10) + vllm("m", 1, 11)}});
  const std::string budget = "metric: ttft, max_regression: 5%";
  const Result sweep = box.check(budget, "pr --baseline main");
  CHECK(sweep.outcomes() == "fail pass skipped error");
  CHECK(sweep.verdict.checks[0].subject == "concurrency=8, model=n");
  CHECK(sweep.verdict.checks[0].stat == Stat::mean);
  CHECK_SAYS(box.check(budget, "other-model.json --baseline one.json").said, "model is n; in the baseline, m");
  CHECK_SAYS(box.check(budget, "pr/z.json --baseline one.json").said,
             "the baseline measured concurrency=1, and this run concurrency=16");
  CHECK_SAYS(box.check(budget, "twice.json").said, "nothing tells apart");
}

TEST_CASE("plain records under another load are not compared") {
  const Sandbox box(
      {{"a.json", R"({"ttft_ms": 10, "concurrency": 64})"}, {"b.json", R"({"ttft_ms": 5, "concurrency": 1})"}});
  const Result result = box.check("metric: ttft, max_regression: 5%", "b.json --baseline a.json");
  CHECK(result.status == 2);
  CHECK_SAYS(result.said, "the baseline measured concurrency=64, and this run concurrency=1");
}

TEST_CASE("a boolean's default statistic is its mean") {
  const Sandbox box("a.json", R"([{"ok": true}, {"ok": true}, {"ok": false}])");
  CHECK(box.check("metric: ok, min: 90%", "a.json").outcomes() == "fail");
}

TEST_CASE("files are separate series, matched by their paths without dates") {
  const Sandbox box({{"main/a/r-2027-01-01.json", records("ttft_ms", {1})},
                     {"main/b/r-2027-01-01.json", records("ttft_ms", {9})},
                     {"pr/a/r-2027-01-02.json", records("ttft_ms", {1})},
                     {"pr/b/r-2027-01-02.json", records("ttft_ms", {18})},
                     {"pr/notes.txt", "nvidia-smi --query-gpu=index,memory.used --format=csv"}});
  const Result result = box.check("metric: ttft, max_regression: 5%", "pr --baseline main");
  CHECK(result.outcomes() == "pass fail");
  CHECK(result.verdict.checks[1].subject == "file=b/r.json");
  CHECK_SAYS(result.said, "pr/notes.txt: passed over");
}

TEST_CASE("a boolean is held by its mean, however many records there are") {
  std::vector<double> flags(14, 1);
  flags.resize(26, 0);
  const Result result = Sandbox("a.json", records("success", flags)).check("metric: success, min: 95%", "a.json");
  CHECK(result.outcomes() == "fail");
  CHECK(result.verdict.checks[0].value == doctest::Approx(14.0 / 26));
  flags[20] = 0.5;
  CHECK(Sandbox("a.json", records("score", flags)).check("metric: score, min: 0.9", "a.json").verdict.checks[0].stat ==
        Stat::median);
}

TEST_CASE("--strict needs a baseline even where an absolute limit holds") {
  const Sandbox box("a.json", records("ttft_ms", {1}));
  CHECK(box.check("metric: ttft, max: 5 ms, max_regression: 5%", "a.json").status == 0);
  CHECK(box.check("metric: ttft, max: 5 ms, max_regression: 5%", "a.json --strict").status == 2);
  CHECK(box.check("metric: ttft, max: 5 ms, max_regression: 5%", "a.json --strict --baseline a.json").status == 0);
}

TEST_CASE("a run with far fewer samples than its baseline is pointed out") {
  const Sandbox box({{"a.json", records("ttft_ms", {1})}, {"b.json", records("ttft_ms", {1, 1, 1})}});
  CHECK_SAYS(box.check("metric: ttft, max_regression: 5%", "a.json --baseline b.json").said,
             "1 sample, where the baseline has 3");
}

TEST_CASE("data in a compression that cannot be read is no picture to pass over") {
  const Sandbox box({{"run/a.json", records("ttft_ms", {1})},
                     {"run/b.jsonl.xz", std::string("\xfd"
                                                    "7zXZ\0",
                                                    6)}});
  CHECK_SAYS(box.check("metric: ttft, max: 5 ms", "run").said, "run/b.jsonl.xz: this is not text");
}

TEST_CASE("an empty folder is an error alone, and is shown beside others") {
  const Sandbox box("node-0/a.json", records("ttft_ms", {1}));
  std::filesystem::create_directory("node-1");
  CHECK_SAYS(box.check("metric: ttft, max: 5 ms", "node-1").said, "node-1: the folder is empty");
  CHECK_SAYS(box.check("metric: ttft, max: 5 ms", "node-0 node-1").said, "node-1: passed over");
}

TEST_CASE("of several runs, peaks take the worst and timings the median") {
  const Sandbox box;
  for (const int run : {1, 2, 9})
    box.write(fmt::format("{}.json", run), fmt::format(R"({{"ttft_ms": {0}, "peak_gpu_memory_mb": {0}}})", run));
  CHECK(box.check("metric: ttft, max: 5 ms\nmetric: peak_gpu_memory, max: 5 MiB", "--runs 1.json 9.json 2.json")
            .outcomes() == "pass fail");
}

TEST_CASE("budgets that read alike keep their own samples, through a snapshot too") {
  const Sandbox box("a.jsonl",
                    R"({"ttft_ms": 10, "case": "a"} {"ttft_ms": 10, "case": "b"} {"ttft_ms": 90, "case": "a|b"})");
  const std::string budgets =
      "metric: ttft, max: 50 ms, where: {case: [a, b]}\nmetric: ttft, max: 50 ms, where: {case: 'a|b'}";
  CHECK(box.check(budgets, "a.jsonl").outcomes() == "pass fail");
  REQUIRE(box.run("snapshot a.jsonl -o s.json").status == 0);
  CHECK(box.check(budgets, "s.json").outcomes() == "pass fail");
}

TEST_CASE("a key after a list too long to hold in one piece still selects") {
  const Sandbox box("a.json",
                    R"({"results": [)" +
                        join(Strings(100'000, R"({"ttft_ms": 10, "pad": "................................"})")) +
                        R"(], "build": "debug"})");
  CHECK(box.check("metric: ttft, max: 50 ms, where: {build: {not: debug}}", "a.json").status == 2);
  CHECK(box.check("metric: ttft, max: 50 ms, where: {build: debug}", "a.json").verdict.checks[0].samples == 100'000);
}

TEST_CASE("a team's own format needs no code") {
  const Sandbox box(
      {{"bench/a.json",
        R"({"gpu": "x", "results": [{"phase": "burn", "batch": 1, "t": {"first": 9}}, {"batch": 1.0, "t": {"first": 0.2}}, {"batch": "8", "t": {"first": 0.5}}]})"},
       {"own.yaml",
        "budgets: [{metric: ttft, max: 400 ms, where: {gpu: {not: y}}}]\nformats:\n  own:\n    files: bench/*.json\n   "
        " records: results[*]\n"
        "    warmup: {phase: burn}\n    labels: [batch]\n    metrics: {ttft: {field: t.first, unit: s}}\n"}});
  const Result result = box.check("metric: unused, max: 0", "-b own.yaml bench");
  CHECK(result.outcomes() == "pass fail");
  CHECK(result.verdict.checks[1].labels == Labels{{"batch", "8"}});
}

TEST_CASE("no truncation of a failing artifact's last record makes it pass") {
  const Sandbox box;
  CHECK(rc::check([&] {
    const auto [before, last, after] = *rc::gen::elementOf(std::vector<std::array<std::string, 3>>{
        {"{\"ttft_ms\": 1}\n", R"({"ttft_ms": 900, "in": {"a": [1, {"b": "}"}]}})", ""},
        {"[{\"ttft_ms\": 1},\n", R"({"ttft_ms": 900})", "]"},
        {R"({"results": [{"ttft_ms": 1}, )", R"({"ttft_ms": 900})", "]}"},
        {"ttft_ms,phase\n1,run\n", "900,run", ""}});
    box.write("run.txt", before + (last + after)
                                      .substr(0, *rc::gen::resize(100, rc::gen::inRange<std::size_t>(
                                                                           1, last.size() + after.size() + 1))));
    RC_ASSERT(box.check("metric: ttft, stat: max, max: 5 ms", "run.txt").status != 0);
  }));
}

}  // namespace inferbudget::test
