#include <fmt/format.h>
#include <rapidcheck.h>

#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

/// The checks of the last JSON report, which name no path unless something is broken.
std::string checks_in(const Sandbox& box) {
  const std::string report = box.read("out.json");
  return report.substr(report.find("\"checks\""));
}

}  // namespace

TEST_CASE("a snapshot gives its artifacts' verdict, on either side") {
  const Sandbox box;
  CHECK(rc::check([&] {
    for (const char* name : {"a.json", "b.json"}) {
      std::string text;
      for (int i = *rc::gen::inRange(2, 120); i > 0; --i) {
        text += fmt::format(R"({{"case": {}, "ttft_ms": {}, "peak_gpu_memory_mb": {}}})"
                            "\n",
                            i % 2, *rc::gen::inRange(1, 999) / 7.0, *rc::gen::inRange(1, 9));
      }
      box.write(name, text);
    }
    const std::string budgets = fmt::format(
        "metric: ttft, stat: {}, by: [case], max: 60 ms, max_regression: 5%\nmetric: peak_gpu_memory, where: {{case: "
        "1}}, max_regression: 1 MiB",
        *rc::gen::element("median", "p97.3", "mean", "max", "sum"));
    const int status = box.check(budgets, "a.json --baseline b.json").status;
    const std::string expected = checks_in(box);
    RC_ASSERT(box.run("snapshot a.json -o a.snapshot").status + box.run("snapshot b.json -o b.snapshot").status == 0);
    RC_ASSERT(box.check(budgets, "a.snapshot --baseline b.snapshot").status == status);
    RC_ASSERT(checks_in(box) == expected);
  }));
}

TEST_CASE("snapshots from many nodes give the verdict of one process") {
  const Sandbox box;
  const std::string budgets = "metric: allreduce_wait_share, max: 5%, series: 2";
  CHECK(box.check(budgets, PROJECT_ROOT "/examples/gate/pr").outcomes() == "fail pass");
  const std::string expected = checks_in(box);
  for (const int rank : {0, 1})
    REQUIRE(box.run(fmt::format("snapshot {0}/examples/gate/pr/synthetic-rank{1}.json -o nodes/{1}.json", PROJECT_ROOT,
                                rank))
                .status == 0);
  CHECK(box.check(budgets, "nodes").status == 1);
  CHECK(checks_in(box) == expected);

  box.write("results/run.json", records("ttft_ms", {1}));
  for (const char* node : {"x", "y"})
    REQUIRE(box.run(fmt::format("snapshot results -o same/{}.json", node)).status == 0);
  CHECK(box.check("metric: ttft, max: 5 ms", "same").outcomes() == "pass pass");
}

TEST_CASE("a budget added later is judged from the snapshot, or says that it cannot be") {
  const Sandbox box("a.json", project_file("examples/gate/main/run-01.jsonl"));
  REQUIRE(box.run("snapshot a.json -o s.json").status == 0);
  CHECK(box.check("metric: ttft, stat: p90, max_regression: 0%\nmetric: ttft, stat: p93, max_regression: 5%\nmetric: "
                  "ttft, where: {prompt_tokens: 16}, max_regression: 5%",
                  "a.json --baseline s.json")
            .outcomes() == "pass skipped skipped");
  CHECK_SAYS(box.check("metric: ttft, by: [prompt_tokens], max: 1 s", "a.json s.json").said,
             "was made without this budget");
}

TEST_CASE("a snapshot holds no prompt, secret or text that nobody chose") {
  const Sandbox box;
  const std::string text = box.run("snapshot " PROJECT_ROOT "/tests/fixtures/vllm-detailed.json -o -").said;
  CHECK_SAYS(text, "tiny");
  for (const char* secret : {"private", "secret", "hf_"}) CHECK(!text.contains(secret));
}

TEST_CASE("stored snapshots open whole, and newer or damaged ones are refused") {
  const std::string stored = project_file("tests/fixtures/snapshot-v1.json");
  const Sandbox box({{"v1.json", stored},
                     {"v2.json", R"({"inferbudget_snapshot": 2, "release": "9.1.0"})"},
                     {"bad.json", replace_all(stored, "\"count\":24", "\"count\":23")}});
  const std::string budgets = project_file("examples/gate/inferbudget.yaml");
  box.write("then.yaml", budgets.substr(0, budgets.find("  - name: Actions")));
  CHECK(box.run("check -b then.yaml v1.json --baseline v1.json").status == 1);
  const std::string again = box.run("snapshot v1.json -o -").said;
  const auto content = [](const std::string& text) {
    return replace_all(text.substr(text.find('\n')), "v1.json/", "");
  };
  CHECK(content(again) == content(stored));
  CHECK_SAYS(box.check("metric: ttft, max: 1 s", "v2.json").said, "made by inferbudget 9.1.0");
  CHECK_SAYS(box.check("metric: ttft, max: 1 s", "bad.json").said, "damaged");
}

}  // namespace inferbudget::test
