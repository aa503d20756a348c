#include <fmt/format.h>
#include <rapidcheck.h>
#include <simdjson.h>

#include <random>

#include "parse/json.hpp"
#include "readers/artifact.hpp"
#include "readers/snapshot/snapshot.hpp"
#include "support.hpp"

namespace inferbudget::test {
namespace {

/// Records with all that can mislead a splitter: nested lists of objects, and brackets and quotes inside strings.
std::string tricky_record(bool pretty) {
  const std::string text = *rc::gen::element<std::string>("plain", R"(a},{\"ttft_ms\": 9})", R"(\\)", "]}", "µ\\n", "");
  const std::string nested =
      *rc::gen::element<std::string>("[]", R"([{"ttft_ms":7},{"ttft_ms":8}])", "[1, -2.5, 3e-2]", "[[NaN]]", "null");
  const std::string extra = *rc::gen::element<std::string>("", "", "", R"("error": "boom",)", R"("phase": "warmup",)");
  return fmt::format(R"({{{3}"ttft_ms": {0},{3}"note": "{1}", {4} "case": {5}, "in": {{"a": {2}}}{3}}})",
                     *rc::gen::inRange(1, 4000) / 8.0, text, nested, pretty ? "\n  " : "", extra,
                     *rc::gen::inRange(0, 3));
}

/// Whether the parser takes these objects, as it would a piece of a file.
bool walks(std::string text) {
  const std::size_t size = text.size();
  text.append(kPiecePadding, ' ');
  return JsonParser().visit_objects({text.data(), size}, [](const Record& /*record*/) {});
}

}  // namespace

TEST_CASE("any cut into pieces and any number of threads give the same series") {
  CHECK(rc::check([] {
    const int layout = *rc::gen::inRange(0, 4);
    Strings records(*rc::gen::inRange<std::size_t>(2, 60));
    const bool pretty = *rc::gen::arbitrary<bool>();
    for (std::string& record : records) record = tricky_record(pretty);
    const std::string text = layout == 0   ? join(records, "\n")
                             : layout == 1 ? join(records, "")
                                           : "[" + join(records, layout == 2 ? "," : ",\n") + "]";
    Reading reading{{{.metric = "ttft", .by = {"case"}}}};
    const std::string whole = write_snapshot(read_text(text, "run.json", reading));
    reading.pacing = {*rc::gen::inRange<std::size_t>(1, 6), *rc::gen::inRange<std::size_t>(1, 700)};
    RC_ASSERT(write_snapshot(read_text(text, "run.json", reading)) == whole);
  }));
}

TEST_CASE("the parser accepts what simdjson's full parse does, on any line") {
  const std::string sound = R"({"a": 12.5, "b": "text", "c": [1, -2, 3.25], "d": {"e": null, "f": true}, "g": -7})";
  CHECK(rc::check([&] {
    for (int round = 0; round < 40; ++round) {
      std::string changed = sound;
      const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, sound.size() - 1));
      changed.replace(at, *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 2)),
                      *rc::gen::element<std::string>("", "1", ".", "-", "/", ",", ":", "\"", "x", " ", "}", "]", "[",
                                                     "e", "0", "\\", "\x01", "\xff"));
      simdjson::dom::parser parser;
      const bool is_sound = parser.parse(changed).error() == simdjson::SUCCESS;
      RC_ASSERT(walks(changed) == walks(sound + "\n" + changed));
      RC_ASSERT(walks(changed) == is_sound);
    }
  }));
}

TEST_CASE("members that nothing reads are checked as strictly as the others") {
  const std::string sound = R"({"a": [{"b": 1, "c": [{"": {}}]}, {"b": "x"}], "d": {"": {"b": 2}}, "e": [], "f": 1})";
  const auto reads = [](const std::string& text) {
    try {
      return !read_artifact(Stream::of_text("a.json", text), true, {{whole("f")}}, {}).sources.empty();
    } catch (const Error&) {
      return false;
    }
  };
  const std::string learned = sound + R"({"a": {"": {"b": 1}}, "d": [{"b": 2}, 3], "e": [{}], "f": 1})";
  for (std::size_t at = 1; at + 1 < sound.size(); ++at) {
    for (const char* other : {"", "]", "}", "[", "{", ",", "}]", "{}", ", {"}) {
      for (const std::size_t dropped : {0, 1, 2}) {
        const std::string changed = std::string(sound).replace(at, dropped, other);
        CAPTURE(changed);
        simdjson::dom::parser parser;
        const bool is_sound = parser.parse(changed).error() == simdjson::SUCCESS;
        REQUIRE(walks(learned + changed) == is_sound);
        REQUIRE(reads(learned + changed) == reads(changed + learned));
        REQUIRE((reads(learned + changed) || !is_sound));
      }
    }
  }
}

TEST_CASE("a string ends where simdjson says, whatever backslashes and quotes it holds") {
  CHECK(rc::check([] {
    std::string text = R"({"a": ")";
    for (int i = *rc::gen::inRange(0, 60); i > 0; --i)
      text += *rc::gen::element<std::string>("n", "plain words", R"(\\)", R"(\")", R"(\n)", "µ");
    text += *rc::gen::element<std::string>("\"}", "\"}", "\\\"}", "\"\"}", "\xc2\"}", "\t\"}");
    simdjson::dom::parser parser;
    RC_ASSERT(walks(text) == (parser.parse(text).error() == simdjson::SUCCESS));
    const std::string learned = R"({"a": "a string that is not short"})";
    RC_ASSERT(walks(learned + learned + text) == walks(text));
  }));
}

TEST_CASE("a format is recognised by a field that comes late in a large first element") {
  std::string requests;
  for (int i = 0; i < 45'000; ++i)
    requests += R"({"time_to_first_token_ms": 40, "prompt": ")" + std::string(60, 'x') + "\"},";
  requests.pop_back();
  const Run run = read_text(R"({"benchmarks": [{"requests": {"successful": [)" + requests +
                            R"(]}, "metrics": {"request_latency": {}}}]})");
  CHECK(run.sources[0]->format == "guidellm");
  CHECK(value(run, "ttft") == 40);
}

TEST_CASE("a malformed record is refused with its line, wherever the pieces end") {
  for (const char* bad :
       {R"({"ttft_ms": 1, "x": tru})", R"({"ttft_ms": 1, "x": 1.2.3})", R"({"ttft_ms": 1, "x": [1,,2]})",
        R"({"ttft_ms": 007})", R"({"x": 007})", R"({"x": -1.#IND})", R"({"x": "C:\data"})", R"({"ttft_ms" 1})",
        R"({"ttft_ms": 1)", "oops", "7", "{\"ttft_ms\": 1, \"x\": \"\xff\"}"}) {
    for (const std::size_t piece : {16, 50, 100'000}) {
      std::string text;
      for (int line = 1; line <= 40; ++line)
        text += (line == 23 ? bad : R"({"ttft_ms": 1, "x": 2})") + std::string("\n");
      CHECK_SAYS(refusal(text, "run.jsonl", {.pacing = {3, piece}}), "run.jsonl:23:");
    }
  }
  CHECK_SAYS(refusal("{\n \"a\": 1,\n \"b\": 2 3,\n \"c\": 4\n}"), "run.json:3:");
  CHECK_SAYS(refusal(R"([{"ttft_ms": 1},)"), "cut short");
  CHECK_SAYS(refusal(R"([{"ttft_ms": 1}] trailing)"), "text follows");
  CHECK_SAYS(refusal("{\"a\":" + std::string(300, '[') + std::string(300, ']') + "}"), "nested");
}

TEST_CASE("NaN and the infinities are read as Python, C and JavaScript write them") {
  for (const char* literal :
       {"NaN", "nan", "-nan", "-NaN", "Infinity", "-Infinity", "inf", "1e999", "\"NaN\"", "\"-Infinity\""}) {
    CAPTURE(literal);
    const Run run =
        read_text(fmt::format("{{\"ttft_ms\": 1, \"a\": [1]}}\n{{\"ttft_ms\": {0}, \"a\": [2, {0}, {0}]}}\n", literal));
    CHECK(value(run, "nonfinite", "sum") == 2);
    CHECK(run.series[0].nonfinite == 1);
  }
  const Run run = read_text(
      R"({"ttft_ms": 1, "id": 123456789012345678901234567890, "say": "NaN is text", "request_rate": Infinity})");
  CHECK(values(run, "nonfinite", "sum") == std::vector{0.0});
}

TEST_CASE("records are found in the shapes that people save") {
  for (const char* text :
       {"{\"ttft_ms\": 1}\r\n\r\n{\"ttft_ms\": 3}\r\n", R"j([{"ttft_ms": 1}, {"TTFT (ms)": "3"},])j",
        R"({"ttftMs": 1}{"ttft_s": 0.003})", R"({"model": "m", "results": [{"ttft_ms": 1}, {"ttft_us": 3000}]})",
        "banner 1.0\n\n{\"ttft_ms\": [1, 3]}", "| { |\n| \"ttft_ms\": 2 |\n| } |\n",
        "[{\"ttft_ms\": 1}]\n[{\"ttft_ms\": 3}]\n", R"({"ttft\u005fms": 2})", "```json\n{\"ttft_ms\": 2}\n```\n"}) {
    CAPTURE(text);
    CHECK(value(read_text(text), "ttft") == 2);
  }
}

TEST_CASE("each of a document's lists is a series, but for the warm-up") {
  const Run run = read_text(
      R"({"warmup": [{"ttft_ms": 1}, {"ttft_ms": 1}], "gpus": [{"id": 0}], "short": [{"ttft_ms": 10}], "long": [{"ttft_ms": 900}]})");
  CHECK(values(run, "ttft") == std::vector{10.0, 900.0});
  CHECK(run.series[1].labels == Labels{{"list", "long"}});
}

TEST_CASE("a document too large to hold is streamed, and what surrounds its records still counts") {
  std::string text = R"({"results": [)";
  for (int i = 0; i < 300'000; ++i) text += R"({"ttft_ms": 5, "tags": [{"a":1},{"a":2}]},)";
  const Run run =
      read_text(text + R"({"ttft_ms": 9}], "peak_gpu_memory_mb": 7, "loss": NaN})", "big.json", {.pacing = {3}});
  CHECK(value(run, "ttft", "count") == 300'001);
  CHECK(value(run, "ttft", "max") == 9);
  CHECK(value(run, "peak_gpu_memory", "max") == 7);
  CHECK(value(run, "nonfinite", "sum") == 1);
  CHECK_SAYS(refusal(text + R"({"ttft_ms": 9}])"), "cut short");
}

TEST_CASE("a document means the same however long its lists are") {
  CHECK(rc::check([] {
    const auto list = [] {
      Strings records(*rc::gen::inRange<std::size_t>(0, 12));
      for (std::string& record : records) record = tricky_record(false);
      return "[" + join(records, ",\n") + "]";
    };
    Strings members{R"("model": "m")", R"("build": "debug")", R"("failed": 2)", R"("loss": NaN)", R"("ids": [1, 2])"};
    for (const char* key : {"short", "long", "warmup", "errors"})
      members.push_back(fmt::format(R"("{}": {})", key, list()));
    std::erase_if(members,
                  [](const std::string& /*member*/) { return *rc::gen::resize(100, rc::gen::inRange(0, 4)) == 0; });
    std::ranges::shuffle(members, std::minstd_rand(*rc::gen::arbitrary<unsigned>()));
    const std::string text = R"({"ttft_ms": 3, )" + join(members) + "}";
    Reading reading{
        {{.metric = "ttft", .scope = {.where = {{"build", {"debug"}, true}}}}, {.metric = "ttft", .by = {"build"}}}};
    if (*rc::gen::arbitrary<bool>()) reading.queries.push_back(whole("long[*].case"));
    const std::string held_whole = write_snapshot(read_text(text, "run.json", reading));
    reading.pacing = {2, *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, 300))};
    RC_ASSERT(write_snapshot(read_text(text, "run.json", reading)) == held_whole);
  }));
}

TEST_CASE("a pipe can be looked into further than memory holds") {
  const std::string text =
      R"({"a": [)" + join(Strings(400'000, R"({"ttft_ms": 5})"), ",\n") + R"(], "b": [{"ttft_ms": 9}]})";
  Stream pipe("pipe", [rest = std::string_view(text)](char* buffer, std::size_t size) mutable {
    const std::size_t got = rest.copy(buffer, size);
    rest.remove_prefix(got);
    return got;
  });
  const Run run = read_artifact(std::move(pipe), true, {{whole("ttft")}}, {});
  CHECK(values(run, "ttft", "sum") == std::vector{2e6, 9.0});
  CHECK(run.series[0].labels == Labels{{"list", "a"}});
  CHECK_SAYS(refusal(replace_all(text, "9}", "9 9}")), "run.json:400000:");
}

TEST_CASE("a request that failed has no timing, in whatever way it says so") {
  for (const char* sign :
       {R"("status": 503)", R"("status_code": "429")", R"("status": "Failure")", R"("failed": true)"}) {
    CAPTURE(sign);
    const Run run = read_text(
        fmt::format("{{\"ttft_ms\": 90, \"status\": 200, \"failed\": false}}\n{{\"ttft_ms\": 2, {}}}\n", sign));
    CHECK(value(run, "errors", "sum") == 1);
    CHECK(value(run, "ttft", "min") == 90);
  }
}

TEST_CASE("every attempt counts in the error rate, wherever the pieces end") {
  std::string text;
  for (int i = 0; i < 1000; ++i)
    text += fmt::format("{{\"ttft_ms\": 1, \"error\": {}, \"loss\": {}}}\n", i % 100 == 50, i % 250 == 7 ? "NaN" : "1");
  for (const std::size_t piece : {200, 5000, 100'000})
    CHECK(value(read_text(text, "run.jsonl", {.pacing = {2, piece}}), "error_rate", "mean") == 0.01);
}

TEST_CASE("the time to the first token is no stage beside the stages that make it up") {
  const Run run = read_text(R"({"e2e_ms": 100, "ttft_ms": 41, "prefill_ms": 40, "decode_ms": 60})");
  CHECK(std::ranges::find(run.series, "e2e_latency", &Series::metric)->stages ==
        std::vector<Part>{{"prefill_ms", 40}, {"decode_ms", 60}});
}

TEST_CASE("a value that is in doubt is refused") {
  CHECK_SAYS(refusal("{\"ttft_ms\": 1}\n{\"ttft_ms\": 1}\n{\"ttft_ms\": false}"),
             "record 3: 'ttft_ms' holds true or false");
  CHECK_SAYS(refusal("```json {\"ttft_ms\": 500}\n{\"ttft_ms\": 5}\n```\n"), "not JSON");
  CHECK_SAYS(refusal(R"({"ttft_ms": -1})"), "every request failed");
  CHECK_SAYS(refusal(R"({"ttft_ms": null})"), "no record has a value");
  CHECK_SAYS(refusal("[]"), "no records");
  CHECK_SAYS(refusal(R"({"ttft": 0.2})"), "'ttft' has no unit");
  CHECK_SAYS(refusal(R"({"ttft_ms": 1, "ttft_ms": 900})"), "which is meant");
  CHECK_SAYS(refusal("{\"ttft_ms\": 1}\n{\"ttft_ms\": \"timed out\"}"), "record 2: 'ttft_ms' holds text");
}

}  // namespace inferbudget::test
