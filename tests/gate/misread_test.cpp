#include <fmt/format.h>
#include <rapidcheck.h>

#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

Result check_text(const std::string& budget, const std::string& text, const std::string& name = "r.jsonl") {
  return Sandbox(name, text).check(budget, name);
}

std::vector<double> values_of(const Result& result) {
  std::vector<double> values;
  for (const Check& check : result.verdict.checks) values.push_back(check.value.value_or(-1));
  return values;
}

}  // namespace

TEST_CASE("a column's value does not depend on the other columns, their order or the separator") {
  CHECK(rc::check([] {
    const std::string other = *rc::gen::element<std::string>("\"0,1\"", "\"2,5\"", "1.5", "7", "gpu", "\"1,024\"");
    const std::string separator = *rc::gen::element<std::string>(",", "\t");
    const bool is_first = *rc::gen::arbitrary<bool>();
    const auto row = [&](const std::string& own, const std::string& beside) {
      return (is_first ? own + separator + beside : beside + separator + own) + "\n";
    };
    const std::string text = row("decode_tok_s", "gpus") + row("31.250", other) + row("31.750", other);
    RC_ASSERT(values_of(check_text("metric: decode_tok_s, min: 50 tok/s", text, "r.csv")) == std::vector{31.5});
  }));
}

TEST_CASE("the verdict does not depend on a document's size or the order of its keys") {
  CHECK(rc::check([] {
    const std::string record = fmt::format(R"({{"ttft_ms": 10, "pad": "{:{}}"}})", "",
                                           *rc::gen::weightedElement<int>({{20, 1}, {1, 300'000}}));
    Strings members{R"("results": [)" + join(Strings(4, record)) + "]", R"("build": "debug")",
                    R"("summary": {"failed": 2})"};
    std::ranges::rotate(members, members.begin() + *rc::gen::inRange(0, 3));
    const Result result =
        check_text("metric: ttft, max: 1 s, where: {build: debug}", "{" + join(members) + "}", "r.json");
    RC_ASSERT(result.outcomes() == "pass fail");
  }));
}

TEST_CASE("different texts and long integers are different series") {
  CHECK(rc::check([] {
    const std::string digits = std::to_string(*rc::gen::inRange(1, 1000));
    const auto [a, b] = *rc::gen::element<std::pair<std::string, std::string>>(
        std::pair("\"1." + digits + "\"", "\"1." + digits + "0\""),
        std::pair("\"" + digits + "\"", "\"0" + digits + "\""),
        std::pair(digits + "90071992547409920", digits + "90071992547409921"));
    const std::string text = fmt::format("{{\"v\": {}, \"ttft_ms\": 10}}\n{{\"v\": {}, \"ttft_ms\": 90}}\n", a, b);
    RC_ASSERT(values_of(check_text("metric: ttft, by: [v], max: 1 s", text)) == (std::vector{10.0, 90.0}));
    RC_ASSERT(values_of(check_text("metric: ttft, max: 1 s, where: {v: " + a + "}", text)) == std::vector{10.0});
  }));
  CHECK(check_text("metric: layer_1_1_ms, max: 5 ms", R"({"layer_11_ms": 1})").status == 2);
}

TEST_CASE("a row is left out as the totals only if it holds them") {
  const auto most = [](const std::string& last) {
    return values_of(
               check_text("metric: time, stat: max, max: 1 s", "op,n,time_ms\nmul,8,1\nadd,8,2\n" + last, "r.csv"))
        .at(0);
  };
  CHECK(most("sum,8,40\n") == 40);
  CHECK(most("total,8,40\n") == 40);
  CHECK(most("mean,8,40\n") == 40);
  CHECK(most("Sum,16,3\n") == 2);
  CHECK(most("Total,,3\n") == 2);
}

TEST_CASE("a stall is the slowest token, and a one-token answer is none") {
  const std::string budget = "metric: tpot, stat: max, max: 50 ms";
  const Result stalled = check_text(budget, records("decode_tok_s", {40, 0, 41}));
  CHECK(stalled.outcomes() == "fail");
  CHECK_SAYS(stalled.said, "∞");
  CHECK(check_text(budget, records("decode_tok_s", {40}) + R"({"decode_tok_s": 0, "output_tokens": 1})").status == 0);
}

TEST_CASE("warmup: true marks a record, and not the records of a document") {
  const std::string budget = "metric: ttft, stat: max, max: 50 ms";
  CHECK(check_text(budget, "{\"ttft_ms\": 900, \"warmup\": true}\n{\"ttft_ms\": 9, \"warmup\": false}").status == 0);
  CHECK(check_text(budget, R"({"warmup": true, "rows": [{"ttft_ms": 900}]})").status == 1);
}

TEST_CASE("a budget that contradicts itself or the file is an error") {
  CHECK_SAYS(check_text("metric: tpot, better: higher, max: 1 s", R"({"tpot_ms": 9})").said, "lower is better");
  CHECK_SAYS(check_text("metric: up_s, min: 1 s, max_regression: 5%", R"({"up_s": 9})").said, "a lone min says");
  CHECK(check_text("metric: up_s, min: 1 s, better: higher, max_regression: 5%", R"({"up_s": 9})").status == 0);
  CHECK_SAYS(check_text("metric: queue_s, unit: ms, max: 50 ms", R"({"queue_s": 9})").said, "names its own unit");
  CHECK(values_of(check_text("metric: link, min: 50 GB/s", "link (Gb/s)\n100\n", "r.csv")) == std::vector{12.5});
  CHECK(check_text("metric: ttft, max: 1 h", R"({"ttft_s": 3599})").status == 0);
  CHECK(check_text("metric: decode_tok_s, max_regression: 5%", R"({"x": 1})").verdict.checks.at(0).max_regression ==
        "-5%");
  CHECK_SAYS(check_text("metric: ttft, max: 1 s, by: [a]", R"({"a": 1, "a": 2, "ttft_ms": 1})").said, "there twice");
}

TEST_CASE("a slip in a filter is an error with the nearest word") {
  const auto said = [](const std::string& where) {
    return check_text(
               "metric: ttft, max: 1 s, where: " + where,
               R"({"ttft_ms": 1, "build": "debug", "config": {"dtype": "fp8"}} {"ttft_ms": 1, "build": "release"})")
        .said;
  };
  CHECK_SAYS(said("{buidl: {not: debug}}"), "did you mean 'build'");
  CHECK_SAYS(said("{config.dtpye: {not: fp8}}"), "did you mean 'dtype'");
  CHECK_SAYS(said("{build: [debug, relaese]}"), "did you mean 'release'");
  CHECK_SAYS(said("{build: {not: debgu}}"), "did you mean 'debug'");
  CHECK_SAYS(said("{build: {not: profile}, phase: {not: warmup}}"), "PASS");
}

TEST_CASE("any last row is left out exactly if it is the sum that it claims to be") {
  CHECK(rc::check([] {
    const int a = *rc::gen::inRange(1, 40);
    const int b = *rc::gen::inRange(1, 40);
    const int last = a + b + *rc::gen::element(0, 5, 500);
    const std::string text = fmt::format("op,time_ms\nmul,{}\nadd,{}\nsum,{}\n", a, b, last);
    RC_ASSERT(values_of(check_text("metric: time, stat: count, max: 9", text, "r.csv")).at(0) ==
              (last == a + b ? 2 : 3));
  }));
}

TEST_CASE("wherever it stands, a stall fails the slowest token and a flag is no time") {
  CHECK(rc::check([] {
    const auto among = [at = *rc::gen::inRange(0, 6)](const std::string& field, const std::string& odd) {
      Strings lines(5, "{\"" + field + "\": 40}");
      lines.insert(lines.begin() + at, "{\"" + field + "\": " + odd + "}");
      return join(lines, "\n");
    };
    RC_ASSERT(check_text("metric: tpot, stat: max, max: 1 h", among("decode_tok_s", "0")).status == 1);
    RC_ASSERT(check_text("metric: ttft, max: 1 s", among("ttft_ms", *rc::gen::element<std::string>("true", "false")))
                  .status == 2);
    // As text, it reads as 0, and so as a failed request.
    RC_ASSERT(check_text("metric: ttft, max: 1 s", among("ttft_ms", "\"no\"")).status == 1);
  }));
}

TEST_CASE("any two letters swapped in a filter are an error") {
  CHECK(rc::check([] {
    std::string word = "variant";
    const auto at = *rc::gen::inRange<std::size_t>(0, word.size() - 1);
    std::swap(word[at], word[at + 1]);
    const std::string where = replace_all(
        *rc::gen::element<std::string>("{@: {not: x}}", "{variant: {not: @}}", "{variant: [variant, @]}"), "@", word);
    RC_ASSERT(check_text("metric: ttft, max: 1 s, where: " + where, R"({"ttft_ms": 1, "variant": "variant"})")
                  .said.contains("did you mean 'variant'"));
  }));
}

TEST_CASE("a budget's unit is an error exactly if the field names another") {
  CHECK(rc::check([] {
    const auto unit = rc::gen::element<std::string>("ns", "us", "ms", "s");
    const std::string named = *unit;
    const std::string given = *unit;
    RC_ASSERT(check_text("metric: queue, max: 1 h, unit: " + given, "{\"queue_" + named + "\": 9}").status ==
              (named == given ? 0 : 2));
  }));
}

TEST_CASE("padded gzip, skippable zstd frames and half a surrogate pair are read") {
  using namespace std::string_literals;
  const std::string budget = "metric: ttft, max: 1 s";
  // Each holds {"ttft_ms":1} in a stored block. The zstd frame asks for a window of 256 MiB.
  CHECK(check_text(budget, "\x1f\x8b\x08\0\0\0\0\0\0\xff\x01\x0d\0\xf2\xff{\"ttft_ms\":1}\x10\xb1\xd2\x04\x0d\0\0\0"s +
                               std::string(500, '\0'))
            .status == 0);
  CHECK(check_text(budget, "\x5e\x2a\x4d\x18\0\0\0\0\x28\xb5\x2f\xfd\0\x90\x69\0\0{\"ttft_ms\":1}"s).status == 0);
  CHECK(check_text(budget, R"({"ttft_ms": 1, "output": "\ud83d\ude00 \\ud83d \ud83d"})").status == 0);
}

}  // namespace inferbudget::test
