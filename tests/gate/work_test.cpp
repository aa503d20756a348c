#include <fmt/format.h>
#include <rapidcheck.h>

#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

std::string summary(int output_tokens, double median_ttft = 100, int completed = 100) {
  return fmt::format(
      R"({{"model_id": "m", "num_prompts": 100, "completed": {}, "failed": 0, "duration": 9, "output_throughput": 400,
      "total_input_tokens": 60000, "total_output_tokens": {}, "mean_ttft_ms": 100, "median_ttft_ms": {}, "median_e2el_ms": 900}})",
      completed, output_tokens, median_ttft);
}

}  // namespace

TEST_CASE("a failed request is counted once, wherever it stands and however it says so") {
  CHECK(rc::check([] {
    Strings lines(9, R"({"ttft_ms": 50, "e2e_ms": 90, "output_tokens": 5, "status": "no error", "success": true})");
    lines.insert(
        lines.begin() + *rc::gen::inRange(0, 10),
        *rc::gen::element<std::string>(
            R"({"ttft_ms": 2, "status": "Cancelled"})", R"({"ttft_ms": 2, "status": "ERROR: out of memory"})",
            R"({"ttft_ms": 2, "finish_reason": "abort"})", R"({"ttft_ms": null, "e2e_ms": 3, "success": false})",
            R"({"success": false})", R"({"ttft_ms": 0, "e2e_ms": 3})", R"({"ttft_ms": -1})",
            R"({"ttft_ms": 2, "output_tokens": 0})", R"({"e2e_ms": 2, "output_tokens": 0})"));
    const Sandbox box("r.jsonl", join(lines, "\n"));
    const Result result = box.check("metric: error_rate, max: 1%\nmetric: ttft, stat: min, max: 1 s", "r.jsonl");
    RC_ASSERT(result.verdict.checks.at(0).value == 0.1);
    RC_ASSERT(result.verdict.checks.at(1).value == 50);
  }));
}

TEST_CASE("a TTFT of 0 or less stops the gate, whatever rule gives it") {
  CHECK(rc::check([] {
    const std::string rule = *rc::gen::element<std::string>("t_ms", "{field: t_ms, when: {kind: a}}",
                                                            "{field: [none_ms, t_ms]}", "{sum: [t_ms, zero_ms]}");
    const auto line = [](int time) {
      return fmt::format(R"({{"kind": "a", "none_ms": null, "zero_ms": 0, "t_ms": {}}})", time);
    };
    Strings lines(5, line(9));
    const Sandbox box({{"sound.jsonl", join(lines, "\n")},
                       {"b.yaml", "budgets: [{metric: ttft, max: 1 s}]\nformats: {own: {match: kind, metrics: {ttft: " +
                                      rule + "}}}"}});
    lines.insert(lines.begin() + *rc::gen::inRange(0, 6), line(*rc::gen::inRange(-3, 1)));
    box.write("cut.jsonl", join(lines, "\n"));
    RC_ASSERT(box.run("check -b b.yaml sound.jsonl").status == 0);
    RC_ASSERT(box.run("check -b b.yaml cut.jsonl").status != 0);
  }));
}

TEST_CASE("the gate stops exactly below half of the samples, and beyond a tenth more or fewer tokens") {
  CHECK(rc::check([] {
    const auto run = [](int requests, int tokens) {
      return join(Strings(requests, fmt::format(R"({{"e2e_ms": 9, "output_tokens": {}}})", tokens)), "\n");
    };
    const int requests = *rc::gen::inRange(1, 41);
    const int tokens = *rc::gen::inRange(85, 126);
    const Sandbox box({{"main.jsonl", run(20, 105)}, {"pr.jsonl", run(requests, tokens)}});
    const bool is_like = requests >= 10 && tokens >= 95 && tokens <= 115;
    RC_ASSERT(box.check("metric: e2e_latency, max_regression: 5%", "pr.jsonl --baseline main.jsonl").status ==
              (is_like ? 0 : 2));
  }));
}

TEST_CASE("a robot's failed task, a score and an embedding are no failed requests") {
  for (const char* text :
       {R"({"latency_ms": 9, "success": false} {"episode": 1, "success": false})",
        R"({"seed": 1, "success": false} {"seed": 2, "success": true})", R"({"latency_ms": 9, "output_tokens": 0})"})
    CHECK(Sandbox("r.jsonl", text).check("metric: errors, max: 0", "r.jsonl").status == 0);
}

TEST_CASE("a summary tells of requests that failed") {
  const auto rate = [](const std::string& text) {
    return Sandbox("r.json", text).check("metric: error_rate, max: 1%", "r.json").verdict.checks.at(0).value;
  };
  CHECK(rate(summary(20'000)) == 0);
  CHECK(rate(summary(20'000, 0)) == 0.5);
  CHECK(rate(summary(0)) == 1);
  CHECK(rate(summary(8000, 100, 40)) == 0.6);
  CHECK(rate(R"({"num_prompts": 100, "completed": 40, "ttft_ms": 10})") == 0.6);
}

TEST_CASE("other work and less work stop the gate, through a snapshot too") {
  const Sandbox box({{"main.json", summary(20'000)},
                     {"near.json", summary(19'000)},
                     {"short.json", summary(9000)},
                     {"whole.jsonl", records("ttft_ms", std::vector(200, 80.0))},
                     {"cut.jsonl", records("ttft_ms", {80, 80, 80})}});
  const std::string budgets = "metric: e2e_latency, max_regression: 5%\nmetric: ttft, max_regression: 5%";
  REQUIRE(box.run("snapshot main.json -o snapshot.json").status == 0);
  for (const std::string baseline : {"main.json", "snapshot.json"}) {
    const Result result = box.check(budgets, "short.json --baseline " + baseline);
    CHECK(result.outcomes() == "error warn");
    CHECK_SAYS(result.said, "90 output tokens a request, where the baseline has 200");
    CHECK(box.check(budgets, "near.json --baseline " + baseline).outcomes() == "pass pass");
  }
  const Result cut = box.check("metric: ttft, max_regression: 5%", "cut.jsonl --baseline whole.jsonl");
  CHECK(cut.status == 2);
  CHECK_SAYS(cut.said, "only 3 samples, where the baseline has 200");
}

TEST_CASE("the headline is green only if all was compared") {
  const Sandbox box({{"a.json", R"({"first": 100})"}, {"r.json", R"({"ttft_ms": 100})"}});
  const std::string budget = "metric: ttft, max: 1 s, max_regression: 5%";
  const Result alone = box.check(budget, "r.json --markdown r.md");
  CHECK(alone.status == 0);
  CHECK_FALSE(alone.verdict.is_complete());
  CHECK_SAYS(box.read("r.md"), "### ⚠️ inferbudget: 1 not fully compared");
  CHECK(box.check(budget, "r.json --markdown r.md --baseline r.json").verdict.is_complete());
  CHECK_SAYS(box.read("r.md"), "### ✅");
  for (const int value : {40, 90, 250}) box.write(fmt::format("{}.json", value), records("ttft_ms", {1.0 * value}));
  CHECK_SAYS(box.check(budget, "r.json --baseline 40.json 250.json 90.json").said, "could hide a doubling");

  for (const std::string unit : {"s", "ms"})
    box.write(unit + ".yaml", "budgets: [{" + budget +
                                  "}]\nformats: {own: {match: first, metrics: {ttft: {field: first, unit: " + unit +
                                  "}}}}");
  REQUIRE(box.run("snapshot a.json -b s.yaml -o snapshot.json").status == 0);
  CHECK_SAYS(box.run("check a.json -b ms.yaml --baseline snapshot.json").said, "read under other formats");
}

}  // namespace inferbudget::test
