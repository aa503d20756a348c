#include "base/error.hpp"
#include "budget/changes.hpp"
#include "parse/json.hpp"
#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

std::string complaint(const std::string& text) {
  try {
    static_cast<void>(parse_budget_file("b.yaml", text));
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

BudgetFile one(const std::string& budget) { return parse_budget_file("b.yaml", "budgets: [{" + budget + "}]"); }

}  // namespace

TEST_CASE("a mistake is shown with its file, line, a caret and the nearest word") {
  CHECK(complaint("budgets:\n  - metric: ttft\n    max_regresion: 5%\n") ==
        "b.yaml:3: unknown key 'max_regresion'; did you mean 'max_regression'?\n      max_regresion: 5%\n      ^");
  for (const auto& [budget, words] : std::map<std::string, std::string>{
           {"metric: ttft", "has no limit"},
           {"max: 5 ms", "has no metric"},
           {"metric: ttft, max: 5", "needs a unit: ns, us, ms, s"},
           {"metric: ttft, max: 5 GiB", "not measured in GiB"},
           {"metric: ttft, max: 5 mss", "did you mean 'ms'"},
           {"metric: ttft, max: .nan ms", "expected a number"},
           {"metric: ttft, max: 1 ms, max: 2 ms", "given twice"},
           {"metric: ttft, max: 1 ms, min: 2 ms", "min is above max"},
           {"metric: ttft, max: 1 ms, stat: p101", "not one of"},
           {"metric: ttft, max: 1 ms, severity: wran", "did you mean 'warn'"},
           {"metric: ttft, max: , min: 1 ms", "missing"},
           {"metric: ttft, max_regression: 5", "write 5%"},
           {"metric: ttft, max_regression: -5%", "not negative"},
           {"metric: ttft, max_regression: 2 pp", "for shares"},
           {"metric: idle_share, max: 0.05", "needs a unit"},
           {"metric: errors, max: 5 ms", "takes no unit"},
           {"metric: span_time, max: 5 ms", "go with span"},
           {"metric: ttft, max: 1 ms, from: *.json", "in quotes"},
           {"<<: {metric: ttft}", "merge keys"},
       }) {
    CHECK_SAYS(complaint("budgets: [{" + budget + "}]"), words);
  }
  CHECK_SAYS(complaint("budgets:\n\t- metric: ttft\n"), "not tabs");
  CHECK(complaint("# one\rbudgets:\r- {metric: ttft, max: 1 s}\r").empty());
  CHECK_SAYS(complaint("formats: {own: {metrics: {ttft: t}}}"), "say which files");
  CHECK_SAYS(complaint("formats: {own: {files: a, pattern: '(\\d+)'}}"), "named group");
}

TEST_CASE("YAML that would silently lose budgets, or never end, is refused") {
  CHECK_SAYS(complaint("budgets:\n- {metric: ttft, max: 1 s}\n---\nbudgets: []\n"), "second YAML document");
  CHECK_SAYS(complaint("budgets:\n- metric: ttft\n  max: 1 s\n  name: \"open\n- metric: errors\n  max: 0\n"),
             "b.yaml:4");
  CHECK_SAYS(complaint("budgets: &a [*a]"), "alias");
  CHECK_SAYS(complaint(std::string(100, '[')), "nested");
  std::string laughs = "a0: &a0 [x]\n";
  for (int i = 1; i < 25; ++i) laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
  CHECK_SAYS(complaint(laughs), "aliases expanded");
}

TEST_CASE("limits are read as people type them") {
  for (const char* limit : {"1500 ms", "1.5s", "1.5 Seconds", "'1,5 s'", "'1,500 ms'", "1.5e3ms"}) {
    CHECK(one(std::string("Metric: TTFT, MAX: ") + limit).budgets[0].max.value_or(Quantity{}).value == 1500);
  }
  CHECK(one("metric: peak_gpu_memory, max: 1.048576 GB").budgets[0].max.value_or(Quantity{}).value ==
        doctest::Approx(1000));
}

TEST_CASE("loosening a budget is told old against new, and tightening is not") {
  const BudgetFile before = one("metric: ttft, max: 100 ms, max_regression: 5%");
  CHECK(loosened_budgets(before, one("metric: ttft, max: 0.05 s, max_regression: 4%")).empty());
  CHECK(loosened_budgets(before, one("metric: ttft, max: 0.2 s, severity: warn")) ==
        Strings{"ttft median: max 100 ms → 200 ms, max_regression 5% → none, severity fail → warn"});
  CHECK_SAYS(loosened_budgets(before, one("metric: ttft, max: 100 ms, max_regression: 5%, where: {a: 1}"))[0],
             "removed");
  CHECK_SAYS(loosened_budgets(before, one("metric: error_rate, max: 5%"))[1], "no failure allowed → max 5%");
}

TEST_CASE("the schema names every key and metric that the parser takes") {
  JsonParser parser;
  const Value schema = parser.parse(project_file("docs/budget.schema.json"), {"schema", 1});
  const auto at = [&](std::string_view pointer) {
    return std::ranges::fold_left(split(pointer.substr(1), '/'), schema,
                                  [](const Value& json, auto key) { return json[key]; });
  };
  const auto keys_at = [&](std::string_view pointer) {
    std::set<std::string> keys;
    for (const auto& member : at(pointer).members()) keys.emplace(member.key());
    return keys;
  };
  const auto keys_offered = [](const std::string& text) {
    const std::string said = complaint(text);
    const std::string list = replace_all(split(said.substr(said.find("; use ") + 6), '\n')[0], " ", "");
    const auto keys = split(list, ',');
    return std::set<std::string>(keys.begin(), keys.end());
  };
  CHECK(keys_at("/properties") == keys_offered("zzzzzzzz: 1"));
  CHECK(keys_at("/definitions/budget/properties") == keys_offered("budgets: [{zzzzzzzz: 1}]"));
  CHECK(keys_at("/definitions/format/properties") == keys_offered("formats: {a: {zzzzzzzz: 1}}"));
  CHECK(keys_at("/definitions/rule/properties") == keys_offered("formats: {a: {metrics: {ttft: {zzzzzzzz: 1}}}}"));
  CHECK(keys_at("/properties/trace/properties") == keys_offered("trace: {zzzzzzzz: 1}"));
  CHECK(at("/definitions/budget/properties/metric/examples").elements().size() == known_metrics().size());
}

TEST_CASE("each ready budget judges a fitting run") {
  std::string steps;
  for (int i = 0; i < 100; ++i)
    steps += R"({"control_hz": 4, "e2e_ms": 250, "ttft_ms": 90, "peak_gpu_memory_mb": 900, "logit_max": 20000})"
             "\n";
  const Sandbox box("steps.jsonl", steps);
  const auto status = [&](const std::string& budget, const std::string& run) {
    return box.run(fmt::format("check --strict -b {0}/budgets/{1}.yaml {2} --baseline {2}", PROJECT_ROOT, budget, run))
        .status;
  };
  CHECK(status("llm-serving", PROJECT_ROOT "/tests/fixtures/vllm-summary.json") == 0);
  CHECK(status("robot-policy", "steps.jsonl") == 0);
  CHECK(status("distributed", PROJECT_ROOT "/examples/gate/pr") == 0);
  CHECK(status("numerical-health", "steps.jsonl") == 1);
}

TEST_CASE("init completes a file that has only formats") {
  const Sandbox box({{"a.log", "first token after 12 ms\n"},
                     {"inferbudget.yaml", "formats:\n  own: {files: a.log, pattern: 'after (?P<ttft_ms>\\d+)'}"}});
  CHECK(box.run("init a.log").status == 0);
  CHECK_SAYS(box.run("check a.log").said, "12 ms");
  CHECK_SAYS(box.run("init a.log").said, "exists already");
}

TEST_CASE("init writes a budget that its files pass, and only from a healthy run") {
  const Sandbox box;
  for (const char* run : {"examples/gate/pr", "tests/fixtures/vllm-summary.json", "tests/fixtures/nccl.log",
                          "tests/fixtures/guidellm.json"}) {
    CHECK_SAYS(box.run(fmt::format("init --force {}/{}", PROJECT_ROOT, run)).said, "uses: OWNER/inferbudget@v1");
    CHECK(box.run(fmt::format("check {0}/{1} --baseline {0}/{1} --strict", PROJECT_ROOT, run)).status == 0);
  }
  CHECK_SAYS(box.run("init " PROJECT_ROOT "/examples/gate/pr").said, "exists already");
  CHECK_SAYS(box.run("init -o new.yaml " PROJECT_ROOT "/tests/fixtures/vllm-detailed.json").said, "2 of 4 failed");
  CHECK(!std::filesystem::exists("new.yaml"));
}

}  // namespace inferbudget::test
