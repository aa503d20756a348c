#include <fmt/format.h>
#include <rapidcheck.h>
#include <simdjson.h>

#include "base/error.hpp"
#include "io/pipeline.hpp"
#include "readers/artifact.hpp"
#include "readers/snapshot/snapshot.hpp"
#include "support.hpp"

namespace inferbudget::test {
namespace {

/// Mostly the first, so that records are alike often enough to share a plan.
std::string mostly(const Strings& choices) {
  return choices[*rc::gen::resize(100, rc::gen::inRange(0, 4)) > 0
                     ? 0
                     : *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, choices.size()))];
}

std::string measurement() {
  const std::string number = fmt::format("{}", *rc::gen::resize(100, rc::gen::inRange(0, 4000)) / 8.0);
  return mostly({number, number, "null", "NaN", '"' + number + '"', '"' + number + " s\"", "[" + number + ", 2]",
                 "[1, null]", "[]", "2e1", "true"});
}

std::string varied_record() {
  const std::string oddity = mostly(
      {"", R"("error": null,)", R"("error": "boom",)", R"("phase": "warmup",)", R"("phase": "run",)",
       R"("has_nan": true,)", R"("has_nan": false,)", R"("failed": 2,)", R"("failed": 0,)", R"("rate": Infinity,)",
       R"("unused": {"a": [1], "in": {"kind": 2}},)", R"("unused": {"b": NaN},)", R"("unused": 1, "other": {},)",
       R"("unused": [{"kind": 1}, {"kind": "x"}],)", R"("unused": [{"kind": NaN}],)"});
  return fmt::format(
      R"({{{} "case": {}, "model": {}, "ttft_ms": {}, "tpot_ms": {}, "in": {{"wait_ms": {}, {} "KIND": {}}}, "e2e_ms": 12, "a_ms": 4, "b_ms": {}}})",
      oddity, mostly({"1", "1.0", "2", "\"two\"", "null"}), mostly({"\"m\"", "\"m\"", "\"n\""}), measurement(),
      mostly({"8", "0", "null"}), measurement(), mostly({"", R"("unused": {"kind": "x"},)"}),
      mostly({"\"x\"", "\"y\""}), mostly({"8", "8.5", "null"}));
}

}  // namespace

TEST_CASE("an object whose keys keep changing is still checked, and searched for NaN") {
  std::string text;
  for (int i = 0; i < 200; ++i) text += fmt::format("{{\"ttft_ms\": 2, \"spans\": {{\"id{}\": 1}}}}\n", i);
  const auto read = [&](const std::string& spans) {
    const Reading reading{{whole("ttft"), whole("nonfinite")}};
    const std::string last = R"({"ttft_ms": 2, "spans": )" + spans + "}";
    return read_artifact(Stream::of_text("r.jsonl", text + last), true, reading, {});
  };
  CHECK(values(read(R"({"a": {"b": 1}})"), "ttft", "count") == std::vector{201.0});
  CHECK(read(R"({"a": NaN})").series.back().findings == Strings{"first in record 201: spans.a"});
  CHECK_THROWS_WITH_AS(read(R"({"a" 1})"), doctest::Contains("r.jsonl:201"), Error);
}

TEST_CASE("optional keys are told apart, and a NaN is found whichever member holds it") {
  CHECK(rc::check([] {
    Strings records(*rc::gen::inRange<std::size_t>(2, 120));
    for (std::string& record : records) {
      record = R"({"case": 1)";
      for (const char* key : {"a_ms", "b_ms", "B_ms", "c_ms", "cc_ms", "rate"}) {
        if (*rc::gen::arbitrary<bool>()) record += fmt::format(R"(, "{}": {})", key, mostly({"1", "20", "NaN", "{}"}));
      }
      record += "}";
    }
    const Reading reading{{whole("c_ms"), whole("nonfinite")}};
    const auto read = [&](const std::string& text) {
      return write_snapshot(read_artifact(Stream::of_text("run.json", text), true, reading, {}));
    };
    RC_ASSERT(read(join(records, "\n")) == read(R"({"rows": [)" + join(records) + "]}"));
  }));
}

TEST_CASE("records give the same in JSON Lines as in a document") {
  CHECK(rc::check([] {
    Strings records(*rc::gen::inRange<std::size_t>(2, 80));
    for (std::string& record : records) record = varied_record();
    Reading reading{{{.metric = "ttft", .by = {"case"}},
                     {.metric = "nonfinite", .by = {"in.kind"}},
                     {.metric = "errors", .scope = {.where = {{"case", {"2"}}}}},
                     {.metric = "in.wait_ms", .scope = {.where = {{"in.kind", {"x"}}}}}}};
    const std::string parsed = write_snapshot(read_text(R"({"rows": [)" + join(records) + "]}", "run.json", reading));
    reading.pacing = {2, *rc::gen::element<std::size_t>(300, 3000, 100'000)};
    RC_ASSERT(write_snapshot(read_text(join(records, "\n"), "run.json", reading)) == parsed);
  }));
}

TEST_CASE("one series' unit says nothing of another's, and a missing value has none") {
  const Reading reading{{{.metric = "used", .by = {"name"}}}};
  const Run run = read_text("name,used,n\nmemory,N/A,1\ntime,5 ms,1\nmemory,2 GiB,1\n\"a, b\",,1\n\"a, b\",7,1\n",
                            "run.csv", reading);
  CHECK(values(run, "used") == std::vector{2048.0, 5.0, 7.0});
  for (const Series& series : run.series) CHECK(series.problem.empty());
  CHECK_SAYS(refusal("name,used,n\na,5 ms,1\na,2 GiB,1\n", "run.csv", reading), "another kind");
}

TEST_CASE("the stages of a sum are in one unit, however each is written") {
  const Reading reading{.formats = parse_formats(yaml::Node::parse(
                            "formats", "own: {files: run.csv, metrics: {ttft: {sum: [a, b], unit: ms}}}"))};
  CHECK(read_text("a,b\n1000 ms,2000 ms\n1 s,2 s\n", "run.csv", reading).series[0].stages ==
        std::vector<Part>{{"a", 1000}, {"b", 2000}});
}

TEST_CASE("a filter on a field that differs in every record keeps selecting") {
  std::string text = "step,wait_ms\n";
  for (int i = 0; i < 6000; ++i) text += fmt::format("{},{}\n", i, i % 10 == 7 ? 9 : 1);
  const Run run =
      read_text(text, "run.csv",
                {.queries = {{.metric = "wait_ms", .scope = {.where = {{"step", {"*7"}}}}}}, .pacing = {1, 4000}});
  CHECK(value(run, "wait_ms", "sum") == 600 * 9);
}

TEST_CASE("records of more shapes than there are plans are all read") {
  std::string text;
  for (int i = 0; i < 3000; ++i) text += fmt::format("{{\"key_{}\": 0, \"ttft_ms\": 2}}\n", i % 3 == 0 ? 0 : i % 1500);
  CHECK(value(read_text(text), "ttft", "sum") == 6000);
}

TEST_CASE("each of many shuffled series gets its own samples, in order") {
  constexpr int kSeries = 1700;
  std::string text;
  for (int i = 0; i < 8 * kSeries; ++i)
    text += fmt::format("{},{}\n", i * 7 % kSeries, i * 7 % kSeries * 10 + i / kSeries);
  const Run run =
      read_text("case,wait_ms\n" + text, "run.csv",
                {.queries = {{.metric = "wait_ms", .by = {"case"}, .stats = {Stat::max}}}, .pacing = {3, 999}});
  REQUIRE(values(run, "wait_ms").size() == kSeries);
  for (const Series& series : run.series) {
    if (series.metric != "wait_ms") continue;
    const double first = std::stod(series.labels.at("case")) * 10;
    REQUIRE(series.blocks.at(Stat::max) ==
            std::vector{first, first + 1, first + 2, first + 3, first + 4, first + 5, first + 6, first + 7});
  }
}

TEST_CASE("samples keep their order where one series has a long stretch to itself") {
  std::string text = "case,wait_ms\n";
  for (int i = 0; i < 8000; ++i) text += fmt::format("a,{}\n{}", i, i / 1000 % 2 == 0 ? "b,0\n" : "");
  const Run run =
      read_text(text, "run.csv", {.queries = {{.metric = "wait_ms", .by = {"case"}, .stats = {Stat::min}}}});
  CHECK(run.series[0].blocks.at(Stat::min) == std::vector<double>{0, 1000, 2000, 3000, 4000, 5000, 6000, 7000});
}

TEST_CASE("a number has exactly the value that the library gives, and only JSON's spellings are numbers") {
  CHECK(rc::check([] {
    const auto digits = [](int most) {
      return *rc::gen::container<std::string>(*rc::gen::resize(100, rc::gen::inRange(0, most + 1)),
                                              rc::gen::resize(100, rc::gen::inRange('0', ':')));
    };
    const std::string text = *rc::gen::element<std::string>("", "-") + digits(*rc::gen::element(2, 18)) +
                             (*rc::gen::arbitrary<bool>() ? "." + digits(20) : "") +
                             *rc::gen::element("", "", "e-3", ".");
    const std::string record = R"({"x": )" + text + "}";
    simdjson::dom::parser parser;
    double expected = 0;
    const bool is_number = parser.parse(record)["x"].get(expected) == simdjson::SUCCESS;
    RC_ASSERT(refusal(record).empty() == is_number);
    if (is_number) RC_ASSERT(values(read_text(record, "a.json", {{whole("x")}}), "x") == std::vector{expected});
  }));
}

}  // namespace inferbudget::test
