#include <fmt/format.h>

#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

std::string answers(const Strings& texts) {
  std::string lines;
  for (std::size_t id = 0; id < texts.size(); ++id)
    lines += fmt::format("{{\"id\": {}, \"output\": {}}}\n", id, texts[id]);
  return lines;
}

Result against(const std::string& budget, const std::string& now, const std::string& before) {
  return Sandbox({{"pr.json", now}, {"main.json", before}}).check(budget, "pr.json --baseline main.json");
}

std::string graded(int right, int wrong_first, int all) {
  std::string lines;
  for (int i = 0; i < all; ++i) lines += fmt::format("{{\"correct\": {}}}\n", i >= wrong_first && i < right);
  return lines;
}

}  // namespace

TEST_CASE("a changed answer is named by its key and place, never quoted, through a snapshot too") {
  const Sandbox box({{"main.json", answers({R"("a b")", R"("the merger memo")", "[31858, 31920]"})},
                     {"pr.json", answers({R"("a b")", R"("the merger plan")", "[31858, 31999]"})}});
  const std::string budget = "metric: output_match, pair_by: [id], min: 90%";
  const Result direct = box.check(budget, "pr.json --baseline main.json");
  CHECK_SAYS(direct.said, "2 of 3 outputs differ");
  CHECK_SAYS(direct.said, "id=1 from word 3; id=2 from token 2");
  REQUIRE(box.run("snapshot main.json -o snapshot.json").status == 0);
  CHECK(box.check(budget, "pr.json --baseline snapshot.json").verdict.checks.at(0).value ==
        direct.verdict.checks.at(0).value);
  for (const char* text : {"merger", "31858", "31999"})
    CHECK_FALSE((direct.said + box.read("snapshot.json")).contains(text));
  CHECK(box.check(budget, "pr.json").outcomes() == "skipped");
  CHECK(box.check(budget + ", reference: main.json", "pr.json").outcomes() == "fail");
  box.write("golden/pr.json", box.read("pr.json"));
  box.write("golden/more.json", box.read("main.json"));
  CHECK_SAYS(box.check(budget + ", reference: golden", "pr.json").said, "golden/more.json has outputs with no partner");
  CHECK(box.check(budget + ", reference: gone.json", "pr.json").status == 2);
}

TEST_CASE("numbers agree by their largest difference, cosine, divergence and tolerances") {
  const auto value = [](const std::string& budget, const std::string& now, const std::string& before) {
    return against("field: output, " + budget, answers({now}), answers({before}))
        .verdict.checks.at(0)
        .value.value_or(-1);
  };
  CHECK(value("metric: output_error, max: 1", "[1, 2.5]", "[1, 2.25]") == 0.25);
  CHECK(value("metric: output_cosine, min: 0", "[[3, 4], [0, 1]]", "[[6, 8], [3, 4]]") == 0.8);
  CHECK(value("metric: output_cosine, min: 0", "[0, 0]", "[0.5, 1]") == 0);
  CHECK(value("metric: output_kl, max: 1", "[-1.5]", "[-2.5]") == doctest::Approx(0.718282));
  CHECK(value("metric: output_match, rtol: 1e-3, min: 0%", "[1000.9]", "[1000.0]") == 1);
  CHECK(value("metric: output_match, rtol: 1e-3, min: 0%", "[1001.1]", "[1000.0]") == 0);
  CHECK(value("metric: output_match, rtol: 1, min: 0%", "[1.5]", "[Infinity]") == 0);
  CHECK(value("metric: output_match, min: 0%", "[NaN]", "[NaN]") == 0);
  CHECK(against("metric: output_error, max: 9", answers({"[1.5]"}), answers({"[1.5, 2]"})).status == 1);
  CHECK_SAYS(against("metric: output_match, min: 1%", answers({"1"}), answers({"1", "2"})).said, "has no partner");
}

TEST_CASE("outputs that hold nothing are no evidence") {
  for (const char* blank : {"null", R"("")", "[]", "[[], null]"}) {
    const Sandbox box("a.json", answers({blank, blank}));
    const std::string budget = "metric: output_match, min: 100%";
    CHECK_SAYS(box.check(budget, "a.json --baseline a.json").said, "every output is null or empty");
    REQUIRE(box.run("snapshot a.json -o snapshot.json").status == 0);
    CHECK(box.check(budget, "snapshot.json --baseline snapshot.json").status == 2);
    CHECK(against(budget, answers({blank, "1"}), answers({blank, "1"})).status == 0);
    CHECK(against(budget, answers({blank}), answers({R"("a")"})).status == 1);
  }
  CHECK(
      against("metric: output_match, min: 100%", R"({"output": null, "text": "a"})", R"({"output": null, "text": "b"})")
          .status == 1);
}

TEST_CASE("an accuracy in per cent is not taken for a share") {
  const Sandbox box("a.json", R"({"accuracy": 30})");
  CHECK(box.check("metric: accuracy, min: 60%", "a.json").status == 2);
  CHECK(box.check(R"(metric: accuracy, min: 60%, unit: "%")", "a.json").status == 1);
  CHECK(box.check("metric: accuracy, min: 20", "a.json").status == 0);
}

TEST_CASE("a first differing token that is in the other side's top k still matches") {
  const auto response = [](const char* token, const char* other) {
    return fmt::format(
        R"({{"choices": [{{"message": {{"content": "{0}"}}, "logprobs": {{"content": [{{"token": "{0}", "logprob": -1,
        "top_logprobs": [{{"token": "{0}", "logprob": -1}}, {{"token": "{1}", "logprob": -2}}]}}]}}}}]}})",
        token, other);
  };
  CHECK(against("metric: output_match, min: 100%", response("a", "b"), response("b", "a")).status == 1);
  CHECK(against("metric: output_match, top_k: 2, min: 100%", response("a", "b"), response("b", "a")).status == 0);
  CHECK(against("metric: output_match, top_k: 2, min: 100%", response("a", "b"), response("b", "c")).status == 1);
}

TEST_CASE("a baseline that disagrees with itself is not deterministic") {
  const Sandbox box({{"a.json", answers({"1", "2", "3"})},
                     {"b.json", answers({"1", "2", "4"})},
                     {"c.json", answers({"1", "2", "5"})}});
  const Result result = box.check("metric: output_match, min: 100%", "c.json --baseline a.json b.json");
  CHECK(result.outcomes() == "inconclusive");
  CHECK_SAYS(result.said, "not deterministic");
  CHECK(box.check("metric: output_match, min: 100%", "c.json --baseline b.json b.json").outcomes() == "fail");
}

TEST_CASE("accuracy fails only beyond its sampling error, which paired answers lessen") {
  const std::string budget = "metric: accuracy, max_regression: 1 pp";
  CHECK_SAYS(against(budget, graded(40, 2, 50), graded(40, 0, 50)).said, "50 questions could show a drop of");
  CHECK(against(budget, graded(300, 16, 400), graded(300, 0, 400)).outcomes() == "fail");
  const auto results = [](double score) {
    return fmt::format(R"({{"results": {{"t": {{"acc,none": {}, "acc_stderr,none": 0.0217}}}}, "versions": {{}}}})",
                       score);
  };
  CHECK(against(budget, results(0.71), results(0.75)).outcomes() == "inconclusive");
  CHECK(against(budget, results(0), results(0.75)).outcomes() == "fail");
  CHECK(against(budget, replace_all(results(0.5), "0.5", "null"), results(0.75)).status == 1);
}

TEST_CASE("the ready budgets for answers judge llama-perplexity's logs and a policy's actions") {
  const std::string start = "I kl_divergence: computing over 8 chunks, n_ctx=128\n";
  const Sandbox box(
      {{"run/kld.log", start + "Mean PPL(Q) : 9.5 ± 0.1\nMean    KLD:   0.2 ± 0.01\nSame top p: 95.0 ± 2.1 %\n"},
       {"run/answers.jsonl", graded(5, 0, 9)},
       {"nan.log", start + "[1]nan,[2]nan,\n"},
       {"cut.log", start + "[1]9.1,"}});
  CHECK_SAYS(box.run("check -b " PROJECT_ROOT "/budgets/quantisation.yaml run --baseline run").said,
             "1 of 4 checks failed");
  CHECK(box.check("metric: perplexity, max: 100", "nan.log").status == 1);
  CHECK_SAYS(box.check("metric: perplexity, max: 100", "cut.log").said, "gave no estimate");
  CHECK_SAYS(box.run(fmt::format("check -b {0}/budgets/robot-actions.yaml {0}/examples/gate/pr/synthetic-actions.jsonl "
                                 "--baseline {0}/examples/gate/golden",
                                 PROJECT_ROOT))
                 .said,
             "sample_id=cup-2 at [1] is");
}

}  // namespace inferbudget::test
