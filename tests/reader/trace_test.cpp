#include <fmt/format.h>
#include <rapidcheck.h>

#include "readers/snapshot/snapshot.hpp"
#include "stats/intervals.hpp"
#include "support.hpp"

namespace inferbudget::test {
namespace {

/// Times in milliseconds.
std::string span(std::string_view category, std::string_view name, int begin, int length, int process = 0,
                 std::string_view args = "{}") {
  return fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "ts": {}, "dur": {}, "args": {}}})",
                     category, name, process, begin * 1000, length * 1000, args);
}

std::string trace(const Strings& events) {
  return R"({"traceEvents": [)" + join(events, ",\n") + R"(], "distributedInfo": {"rank": 3}})";
}

const Strings kTwoSteps{span("user_annotation", "ProfilerStep#1", 0, 100, 9),
                        span("gpu_user_annotation", "ProfilerStep#1", 5, 90),
                        span("user_annotation", "ProfilerStep#2", 100, 50, 9),
                        span("user_annotation", "nccl:all_reduce", 0, 99, 9),
                        span("kernel", "gemm", 10, 40),
                        span("kernel", "gemm", 20, 10),
                        span("kernel", "ncclDevKernel_Generic", 40, 30, 0, R"({"Collective name": "allreduce"})"),
                        span("kernel", "ncclDevKernel_AllGather", 70, 5),
                        span("gpu_memcpy", "Memcpy HtoD", 80, 5),
                        span("kernel", "vllm::cross_device_reduce_1stage", 90, 110)};

}  // namespace

TEST_CASE("interval arithmetic agrees with counting every tick") {
  CHECK(rc::check([] {
    const auto interval = rc::gen::apply([](int begin, int length) { return Interval{begin, begin + length}; },
                                         rc::gen::inRange(0, 80), rc::gen::inRange(0, 20));
    const auto a = *rc::gen::container<std::vector<Interval>>(interval);
    const auto b = *rc::gen::container<std::vector<Interval>>(interval);
    const Interval window = *interval;
    std::int64_t ticks = 0;
    for (std::int64_t tick = window.begin; tick < window.end; ++tick) {
      const auto covers = [&](Interval one) { return one.begin <= tick && tick < one.end; };
      ticks += std::ranges::any_of(a, covers) || std::ranges::any_of(b, covers) ? 1 : 0;
    }
    RC_ASSERT(Coverage(a).with(Coverage(b)).within(window) == ticks);
  }));
}

TEST_CASE("a step waits where an allreduce runs and no compute does") {
  const Run run = read_text(trace(kTwoSteps));
  CHECK(value(run, "allreduce_wait_share", "min") == 0.3);
  CHECK(value(run, "allreduce_wait", "max") == 100);  // The last step reaches to the last kernel's end.
  CHECK(value(run, "collective_wait_share", "min") == 0.35);
  CHECK(value(run, "compute_time", "max") == 40);
  CHECK(value(run, "idle_share", "max") == 0.2);
  CHECK(run.series[0].labels == Labels{{"rank", "3"}});
  CHECK(values(run, "nonfinite").empty());
}

TEST_CASE("any cut of a trace gives the same series") {
  const std::string whole = write_snapshot(read_text(trace(kTwoSteps)));
  for (std::size_t piece = 1; piece < 600; piece += 13)
    CHECK(write_snapshot(read_text(trace(kTwoSteps), "run.json", {.pacing = {3, piece}})) == whole);
}

TEST_CASE("the profiler's own stop is no step, and no allreduce is no zero") {
  const Run run = read_text(trace({span("Operator", "ProfilerStep#1", 0, 10),
                                   span("Operator", "ProfilerStep#2", 10, 90), span("Kernel", "k", 2, 4)}));
  CHECK(value(run, "step_time", "max") == 10);
  CHECK(values(run, "allreduce_wait_share").empty());
}

TEST_CASE("without steps each device's work is one, and memory is the device's") {
  const auto memory = [](int type, int mebibytes) {
    return fmt::format(
        R"({{"ph": "i", "name": "[memory]", "ts": 5, "args": {{"Device Type": {}, "Device Id": 0, "Total Allocated": {}}}}})",
        type, mebibytes << 20);
  };
  const Run run = read_text(trace(
      {span("kernel", "k", 10, 10, 0), span("kernel", "k", 20, 30, 1), memory(0, 99), memory(6, 3), memory(6, 2)}));
  CHECK(values(run, "idle_share") == std::vector{0.75, 0.25});
  CHECK(value(run, "peak_gpu_memory", "max") == 3);
}

TEST_CASE("a budget file can name the step, more collectives, and spans") {
  const Reading reading{{{.metric = "span_count", .span = "gem*"},
                         {.metric = "span_time", .span = "gem*"},
                         {.metric = "span_duration", .span = "gem*"}},
                        {},
                        {"execute_*", {}, {"my_sum"}}};
  const Run run =
      read_text(trace({span("user_annotation", "execute_1", 0, 50), span("user_annotation", "execute_2", 50, 50),
                       span("kernel", "gemm", 0, 10), span("kernel", "gemv", 10, 4), span("kernel", "my_sum", 60, 25)}),
                "t.json", reading);
  CHECK(value(run, "allreduce_wait_share", "max") == 0.5);
  CHECK(value(run, "span_count", "mean") == 1);
  CHECK(value(run, "span_time", "max") == 14);
  CHECK(value(run, "span_duration", "min") == 4);
}

TEST_CASE("a step that the budget file names has to be there") {
  CHECK_SAYS(refusal(trace(kTwoSteps), "run.json", {.trace = {"execute_*"}}), "no span matches the step 'execute_*'");
}

TEST_CASE("begin and end events pair as a stack, in an array that may lack its bracket") {
  const Run run = read_text(
      R"([{"ph": "E", "ts": 9000, "pid": 1}, {"ph": "B", "name": "outer", "ts": 1000, "pid": 1}, {"ph": "B", "name": "inner", "ts": 2000, "pid": 1},
    {"ph": "E", "ts": 3000, "pid": 1}, {"ph": "B", "name": "outer", "ts": 1, "pid": 2},)",
      "t.json", {{{.metric = "span_duration", .span = "outer"}}});
  CHECK(value(run, "span_duration", "sum") == 8);
  CHECK(run.sources[0]->notes == Strings{"1 begin or end event without its other half"});
}

TEST_CASE("Ascend counts an allreduce once, to the nanosecond, and must be whole") {
  const std::string text = project_file("tests/fixtures/ascend.json");
  CHECK(value(read_text(text), "allreduce_wait") == 0.002001);
  CHECK_SAYS(refusal(text.substr(0, text.rfind(']'))), "cut short");
  CHECK_SAYS(refusal(R"({"traceEvents": [{"ph": "X"})"), "cut short");
}

}  // namespace inferbudget::test
