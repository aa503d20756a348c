#include <fmt/format.h>

#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

std::string repeated(int count, const std::function<std::string(int)>& record) {
  std::string text;
  for (int i = 0; i < count; ++i) text += record(i) + "\n";
  return text;
}

/// Two steps: the host loads, then kernels run, then an allreduce ends the step. Times in milliseconds.
std::string trace(int rank, int loading, const std::vector<std::pair<std::string, int>>& kernels, int allreduce) {
  Strings events;
  int now = 0;
  const auto add = [&](std::string_view category, std::string_view name, int begin, int length) {
    events.push_back(fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 0, "ts": {}, "dur": {}}})", category,
                                 name, begin * 1000, length * 1000));
    now = begin + length;
  };
  for (int step = 0; step < 2; ++step) {
    const int start = now;
    add("cpu_op", "load_batch", now, loading);
    for (const auto& [name, length] : kernels) add("kernel", name, now, length);
    add("kernel", "ncclKernel_AllReduce", now, allreduce);
    add("user_annotation", "ProfilerStep#1", start, now - start);
  }
  return fmt::format(R"({{"distributedInfo": {{"rank": {}}}, "traceEvents": [{}]}})", rank, join(events));
}

Strings causes(const Result& result, std::size_t check = 0) { return result.verdict.checks.at(check).causes; }

}  // namespace

TEST_CASE("the stage that moved, the label that moved, and the whole distribution") {
  const auto steps = [](double extra) {
    return repeated(80, [&](int i) {
      return fmt::format(
          R"({{"size": {}, "tokenize_ms": 1, "image_preprocess_ms": 4, "host_to_device_ms": 1, "prefill_ms": {}}})",
          i % 2, 94 + extra * (i % 2));
    });
  };
  const Sandbox box({{"a.json", steps(0)}, {"b.json", steps(20)}});
  CHECK(causes(box.check("metric: ttft, by: [size], max_regression: 5%", "b.json --baseline a.json"), 1) ==
        Strings{"prefill_ms +20 ms explains 100%", "the whole distribution moved: median +20.0%, p95 +20.0%",
                "only size=1 moved; the next worst is at +0.0%"});
}

TEST_CASE("a plain record's times are stages only if they add up") {
  const Sandbox box({{"a.json", R"({"e2e_ms": 10, "queue_ms": 2, "work_ms": 8})"},
                     {"b.json", R"({"e2e_ms": 20, "queue_ms": 12, "work_ms": 8})"},
                     {"c.json", R"({"e2e_ms": 20, "queue_ms": 12, "work_ms": 80})"}});
  CHECK(causes(box.check("metric: e2e_latency, max_regression: 5%", "b.json --baseline a.json")) ==
        Strings{"queue_ms +10 ms explains 100%"});
  CHECK(causes(box.check("metric: e2e_latency, max_regression: 5%", "c.json --baseline a.json")).empty());
}

TEST_CASE("stalls move only the tail") {
  const Sandbox box;
  const Result result = box.check("metric: control_hz, stat: p10, max_regression: 5%", PROJECT_ROOT
                                  "/examples/gate/pr --baseline " PROJECT_ROOT "/examples/gate/main/run-10.jsonl");
  CHECK_SAYS(causes(result).at(0), "only the tail got worse");
}

TEST_CASE("a NaN's first place and its spread") {
  const Sandbox box("a.json", repeated(10, [](int i) {
                      return fmt::format(R"({{"out": {{"logit_max": {}}}}})", i < 6 ? "1" : "NaN");
                    }));
  CHECK(causes(box.check("metric: nonfinite, max: 0", "a.json")) ==
        Strings{"a.json: first in record 7: out.logit_max",
                "in 4 of 10 records, every one from there on; only in out.logit_max"});
}

TEST_CASE("memory that leaks, steps up, or starts higher") {
  const auto memory = [](const std::function<int(int)>& more) {
    return repeated(64, [&](int i) { return fmt::format(R"({{"peak_gpu_memory_mb": {}}})", 1000 + more(i)); });
  };
  const Sandbox box({{"a.json", memory([](int) { return 0; })},
                     {"leak.json", memory([](int i) { return 4 * i; })},
                     {"step.json", memory([](int i) { return i < 35 ? 0 : 200; })},
                     {"high.json", memory([](int) { return 200; })}});
  const auto cause = [&](const std::string& run) {
    return causes(box.check("metric: peak_gpu_memory, max_regression: 5%", run + " --baseline a.json")).at(0);
  };
  CHECK(cause("leak.json") == "grows steadily, by 4 MiB a request, like a leak");
  CHECK(cause("step.json") == "steps up by 200 MiB between samples 32 and 40");
  CHECK_SAYS(cause("high.json"), "200 MiB higher from the start");
}

TEST_CASE("a slower step is split into its parts, against a snapshot too") {
  const Sandbox box(
      {{"a.json", trace(0, 5, {{"gemm", 50}, {"norm", 5}}, 5)},
       {"host.json", trace(0, 45, {{"gemm", 40}, {"norm", 15}}, 5)},
       {"kernels.json", trace(0, 5, {{"gemm", 50}, {"norm", 5}, {"norm", 5}, {"void cast<half>(int)", 20}}, 5)}});
  REQUIRE(box.run("snapshot a.json -o a.snapshot").status == 0);
  CHECK(causes(box.check("metric: step_time, max_regression: 5%", "host.json --baseline a.json")) ==
        Strings{"the mean step is +40 ms: idle +40 ms, compute +0 ms",
                "host operations that gained most a step: load_batch +40 ms"});
  CHECK(causes(box.check("metric: step_time, max_regression: 5%", "kernels.json --baseline a.snapshot")) ==
        Strings{"the mean step is +25 ms: compute +25 ms",
                "kernels that gained most a step: cast +20 ms (new), norm +5 ms (1 → 2 calls)"});
}

TEST_CASE("the late rank is the one that waits least") {
  const Sandbox box;
  for (int rank = 0; rank < 4; ++rank) {
    box.write(fmt::format("late/{}.json", rank), trace(rank, rank == 2 ? 35 : 5, {{"gemm", 50}}, rank == 2 ? 5 : 35));
    box.write(fmt::format("even/{}.json", rank), trace(rank, 5, {{"gemm", 50}}, 35));
  }
  CHECK(causes(box.check("metric: allreduce_wait_share, max: 20%", "late")) ==
        Strings{"the others wait for rank 2 (last to 2 of 2 allreduces)"});
  CHECK(causes(box.check("metric: allreduce_wait_share, max: 20%", "even")).empty());
}

TEST_CASE("one event that dominates is pointed out") {
  const Sandbox box(
      "t.json",
      R"([{"ph": "X", "cat": "kernel", "name": "gemm", "ts": 0, "dur": 1e6}, {"ph": "X", "cat": "kernel", "name": "all_reduce", "ts": 1e6, "dur": 9e6}])");
  CHECK(causes(box.check("metric: allreduce_wait_share, stat: max, max: 5%", "t.json")) ==
        Strings{"one all_reduce of 9 s is 90% of the whole trace"});
}

}  // namespace inferbudget::test
