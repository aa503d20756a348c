#include "report/report.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <pugixml.hpp>

#include "base/error.hpp"
#include "github/step.hpp"
#include "parse/json.hpp"
#include "report/words.hpp"
#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

Verdict verdict_naming(const std::string& name) {
  const Check check{.name = name,
                    .metric = "ttft",
                    .labels = {{"case", name}},
                    .subject = name,
                    .value = 2,
                    .max_regression = name,
                    .outcome = Outcome::fail,
                    .reason = name,
                    .warnings = {name},
                    .causes = {name}};
  return {Outcome::fail, {check, check}, name, name, name, {name}, {name}};
}

/// The elements of well-formed markup, in order.
std::string elements_of(const std::string& markup) {
  pugi::xml_document document;
  if (!document.load_string(markup.c_str(), pugi::parse_default | pugi::parse_fragment)) return "malformed: " + markup;
  std::string names;
  for (const pugi::xpath_node& found : document.select_nodes("//*[not(self::code)]"))
    names.append(found.node().name()).push_back(' ');
  return names;
}

std::string rendered(const std::string& markdown) {
  const Finished html = capture({"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"},
                                current_environment(), markdown);
  REQUIRE(html.succeeded);
  return replace_all(html.output, "<br>", "<br/>");
}

bool could_steer_a_runner(const std::string& text) {
  return text.contains("##[") || text.contains("\x1b") || text.contains("\r") ||
         std::ranges::any_of(split(text, '\n'), [](std::string_view line) { return trim(line).starts_with("::"); });
}

}  // namespace

TEST_CASE("any name survives every report as text") {
  const Verdict plain = verdict_naming("a");
  const std::string markdown_elements = elements_of(rendered(markdown_report(plain)));
  const std::string html = html_report(plain);
  CHECK(rc::check([&] {
    const auto piece = rc::gen::element<std::string>(
        "a", " ", "|", "\\", "`", "``", "*", "_", "~~", "<b>", "</details>", "<!--", "]]>", "&amp;", "\"", "[x](y)",
        "![", "@user", "#1", "http://x.y", "www.x.y", "\n", "\r", "::error::", "##[error]", "\x1b[2J", "\x01", "\xff",
        "\xef\xbf\xbf", "é", "$", "1.", "- ", "> ");
    const std::string name = join(*rc::gen::container<Strings>(*rc::gen::inRange<std::size_t>(1, 9), piece), "") + "z";
    const Verdict verdict = verdict_naming(name);
    RC_ASSERT(elements_of(rendered(markdown_report(verdict))) == markdown_elements);
    RC_ASSERT(elements_of(junit_report(verdict)) == elements_of(junit_report(plain)));
    RC_ASSERT(is_utf8(junit_report(verdict)));
    if (!name.contains("\n")) RC_ASSERT(count_bytes(html_report(verdict), '<') == count_bytes(html, '<'));
    if (is_utf8(name)) RC_ASSERT(parse_json_report(json_report(verdict), "report").checks[0].name == name);
    for (const std::string& text :
         {terminal_report(verdict, false), markdown_report(verdict), junit_report(verdict), json_report(verdict)}) {
      RC_ASSERT(!could_steer_a_runner(text));
    }
    RC_ASSERT(count_bytes(annotations(verdict, {}), '\n') == 2U);
  }));
}

TEST_CASE("mentions and references stay in code spans") {
  CHECK_SAYS(markdown_report(verdict_naming("ask @octocat about #12 :smile: $x$")),
             "ask `@octocat` about `#12` `:smile`: `$x$`");
}

TEST_CASE("with 5,000 checks the comment fits, failures first") {
  Verdict verdict{Outcome::fail};
  for (int i = 0; i < 5000; ++i) {
    verdict.checks.push_back({.name = fmt::format("check {}", i),
                              .metric = "ttft",
                              .value = 1,
                              .outcome = i % 2 == 0 ? Outcome::pass : Outcome::fail});
    verdict.notes.push_back(std::string(500, 'n'));
  }
  const std::string text = markdown_report(verdict);
  CHECK(text.size() < 65'000);
  CHECK(text.find("check 1*") < text.find("check 3*"));
  CHECK(!text.contains("check 0 "));
  CHECK_SAYS(text.substr(0, 100), "2500 of 5000 checks failed");
  CHECK(elements_of(rendered(text)).starts_with("h3 table"));
}

TEST_CASE("JUnit has a case of a distinct name for each check") {
  Verdict verdict{Outcome::error};
  for (int outcome = 0; outcome <= static_cast<int>(Outcome::pass); ++outcome)
    verdict.checks.push_back({.name = "same", .outcome = static_cast<Outcome>(outcome)});
  const std::string xml = junit_report(verdict);
  CHECK(elements_of(xml) ==
        "testsuites testsuite testcase error testcase failure testcase system-out testcase skipped testcase system-out "
        "testcase skipped testcase system-out ");
  CHECK_SAYS(xml, R"(tests="7" failures="1" errors="1" time="0" skipped="2")");
  CHECK_SAYS(xml, "same #7");
}

TEST_CASE("the comment can be rendered again from the JSON report, which is validated") {
  const Sandbox box;
  REQUIRE(box.run(fmt::format("check -b {0}/inferbudget.yaml {0}/pr --baseline {0}/main/run-01.jsonl "
                              "{0}/main/run-02.jsonl --json r.json --markdown r.md",
                              PROJECT_ROOT "/examples/gate"))
              .status == 1);
  const std::string json = box.read("r.json");
  CHECK(markdown_report(parse_json_report(json, "r.json")) == box.read("r.md"));
  CHECK_THROWS_AS(parse_json_report(replace_all(json, "1,\"verdict\":\"fail", "1,\"verdict\":\"pass"), "r.json"),
                  Error);
  CHECK_THROWS_AS(parse_json_report(replace_all(json, "\"runs\":1", "\"runs\":\"<b>\""), "r.json"), Error);
}

TEST_CASE("colour is for terminals only") {
  CHECK_SAYS(terminal_report(verdict_naming("a"), true), "\x1b[1;31m");
  CHECK(sparkline(std::vector{1.0, 1.0, 2.0}, 10) == "▁▁█");
  CHECK(!terminal_report(verdict_naming("a"), false).contains("\x1b"));
}

TEST_CASE("inspect shows what a budget needs, and no prompt") {
  const Sandbox box("a.jsonl", R"({"phase": "warmup", "ttft_ms": 9}
                                    {"ttft_ms": 1, "task": "lift", "prompt": "be brief", "api_key": "k1", "t": {"queue_us": 4}}
                                    {"ttft_ms": 3, "task": "push", "prompt": "be long", "api_key": "k2", "t": {"queue_us": 6}})");
  const std::string said = box.run("inspect a.jsonl").said;
  for (const char* part :
       {"plain, 3 records", "ttft", "2 ms", "t.queue_us", "5 µs", "task (lift, push)", "1 warm-up record"})
    CHECK_SAYS(said, part);
  for (const char* secret : {"brief", "k1"}) CHECK(!said.contains(secret));
}

TEST_CASE("every command's help has an example") {
  const Sandbox box;
  for (const std::string command :
       {"check", "init", "inspect", "run", "snapshot", "record", "history", "comment", "ci"}) {
    CHECK_SAYS(box.run(command + " --help").said, "inferbudget " + command + " ");
    CHECK_SAYS(box.run(command + " --help").said, "Example:");
  }
  CHECK(box.run("--version").said == "inferbudget " INFERBUDGET_VERSION "\n");
}

}  // namespace inferbudget::test
