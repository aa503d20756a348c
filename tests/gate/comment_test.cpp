#include <fmt/format.h>

#include "report/report.hpp"
#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

std::string sweep(const std::map<int, double>& ttfts, const std::string& model = "m") {
  std::string text;
  for (const auto& [users, ttft] : ttfts)
    text += fmt::format("{{\"model\": \"{}\", \"users\": {}, \"ttft_ms\": {}, \"tpot_ms\": 10}}\n", model, users, ttft);
  return text;
}

constexpr const char* kTtft = "metric: ttft, by: [users], max_regression: 5%";

}  // namespace

TEST_CASE("a sweep is one table, with a row for each load in order") {
  const Sandbox box(
      {{"a.jsonl", sweep({{2, 100}, {8, 100}, {16, 100}})}, {"b.jsonl", sweep({{2, 100}, {8, 100}, {16, 150}})}});
  CHECK(box.check(fmt::format("{}\nmetric: tpot, by: [users], max: 1 s", kTtft),
                  "b.jsonl --baseline a.jsonl --markdown r.md")
            .status == 1);
  CHECK_SAYS(box.read("r.md"),
             "| | Series | ttft median<br><sub>+5%</sub> | tpot median<br><sub>≤ 1 s</sub> |\n|-|:-|-:|-:|\n"
             "| ✅ | `users=2` | 100&nbsp;ms (+0.0%) | 10&nbsp;ms (+0.0%) |\n"
             "| ✅ | `users=8` | 100&nbsp;ms (+0.0%) | 10&nbsp;ms (+0.0%) |\n"
             "| ❌ | `users=16` | ❌&nbsp;**150&nbsp;ms (+50.0%)** | 10&nbsp;ms (+0.0%) |\n\n- ❌ **ttft median** "
             "`users=16`: ");
}

TEST_CASE("causes agree with their neighbours, stand out from the noise, and start with a changed setting") {
  const Sandbox box({{"a.jsonl", sweep({{1, 100}, {2, 100}})},
                     {"both.jsonl", sweep({{1, 108}, {2, 160}})},
                     {"model.jsonl", sweep({{1, 100}, {2, 160}}, "n")},
                     {"noise.jsonl", sweep({{1, 100}, {2, 101}})}});
  for (const Check& check : box.check(kTtft, "both.jsonl --baseline a.jsonl").verdict.checks)
    CHECK(check.causes.empty());
  CHECK(box.check(kTtft, "model.jsonl --baseline a.jsonl").verdict.checks.at(1).causes ==
        Strings{"model is n; in the baseline, m", "only users=2 moved; the next worst is at +0.0%"});
  CHECK(box.check("metric: ttft, by: [users], max: 100 ms", "noise.jsonl --baseline a.jsonl")
            .verdict.checks.at(1)
            .causes.empty());
}

TEST_CASE("a cause has no hole where a series has no label to show") {
  const auto run = [](int ttft) { return fmt::format(R"({{"ttft_ms": {}}} {{"ttft_ms": 100, "batch": 8}})", ttft); };
  const Sandbox box(
      {{"a.jsonl", run(100)},
       {"b.jsonl", run(200)},
       {"b.yaml",
        "budgets: [{metric: ttft, max_regression: 5%}]\nformats: {own: {files: '*.jsonl', labels: [batch]}}"}});
  CHECK_SAYS(box.run("check b.jsonl -b b.yaml --baseline a.jsonl").said, "only this series moved");
}

TEST_CASE("the HTML page shows stages of memory as memory, and stays under 5 MB") {
  const Sandbox box({{"a.json", R"({"weights_mib": 300, "cache_mib": 200})"},
                     {"b.yaml",
                      "budgets: [{metric: peak_gpu_memory, max: 1 GiB}]\nformats: {own: {files: a.json, metrics: "
                      "{peak_gpu_memory: {sum: [weights_mib, cache_mib]}}}}"}});
  CHECK_SAYS(box.run("check a.json -b b.yaml --html -").said, "<td>300 MiB");
  const Verdict verdict{.checks = std::vector(20'000, Check{.name = std::string(300, 'x'), .metric = "ttft"}),
                        .notes = Strings(2000, std::string(900, '&'))};
  const std::string page = html_report(verdict);
  CHECK(page.size() < 5'000'000);
  CHECK_SAYS(page, "more, which the JSON report has");
}

}  // namespace inferbudget::test
