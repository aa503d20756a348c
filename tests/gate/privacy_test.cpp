#include "base/privacy.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include "sandbox.hpp"

namespace inferbudget::test {

TEST_CASE("a secret or a prompt in a command reaches no report and no snapshot") {
  CHECK(rc::check([] {
    const std::string secret = fmt::format("plum-tree-{}", *rc::gen::inRange(0, 1000));
    const std::string command =
        replace_all(*rc::gen::element<std::string>("curl -u bench:@ localhost", "ANY=@ ./bench", "./bench --word @",
                                                   "./bench --word=@", "mysql -p@", "curl -b 'id=@'",
                                                   "curl https://host/path?sig=@", "./cli -p 'tell of @ now'",
                                                   "echo tell me of plum trees", "./bench --password plum"),
                    "@", secret);
    const Sandbox box("r.json",
                      fmt::format(R"({{"results": [{{"command": "{0}", "mean": 2}}, {{"command": "{0} 2", "mean": 2}},
        {{"command": "x", "mean": 2, "parameters": {{"p": "{1}"}}}}]}})",
                                  command, secret));
    const Result result = box.check("metric: time, stat: mean, max: 1 s", "r.json");
    RC_ASSERT(result.outcomes() == "fail fail fail");
    RC_ASSERT(!(result.said + box.run("snapshot r.json -o -").said).contains("plum"));
    RC_ASSERT(shown_label("command", shown_label("command", command)) == shown_label("command", command));
  }));
}

TEST_CASE("names stay readable") {
  for (const auto& [key, name] : std::vector<std::pair<std::string, std::string>>{
           {"command", "python bench.py --batch 8 --dtype=fp16 -m llama-3-8b"},
           {"device", "NVIDIA GeForce RTX 4090 Laptop GPU"},
           {"model", "meta-llama/Llama-3.1-8B-Instruct"},
           {"name", "tests/test_model.py::test_decode[8-fp16]"},
           {"name", "decode with a warm cache"},
           {"mode", "long context"},
           {"parameters", R"({"threads":"8"})"}})
    CHECK(shown_label(key, name) == name);
  CHECK(shown_label("command", "./cli -n 64 -p 'a b c'") ==
        "./cli -n 64 -p … " + fingerprint("./cli -n 64 -p 'a b c'"));
  CHECK(shown_label("prompt", "merger memo") == fingerprint("merger memo"));
  CHECK(shown_label("name", "test_chat[the merger memo]") == "test_chat[" + fingerprint("the merger memo") + "]");
}

TEST_CASE("prompts as keys and free text between files become hashes") {
  const Sandbox box({{"a.json", R"({"title": "merger memo", "ttft_ms": 9, "scores": {"the merger memo": NaN}})"},
                     {"b.json", R"({"title": "hello", "ttft_ms": 9})"}});
  const Result result = box.check("metric: ttft, max: 1 ms\nmetric: nonfinite, max: 0", "a.json b.json");
  CHECK_SAYS(result.said, "scores." + fingerprint("the merger memo"));
  CHECK_FALSE((result.said + box.run("snapshot a.json b.json -o -").said).contains("merger"));
}

TEST_CASE("series that release 1.2 stored under their full text still match") {
  const auto stored = [](const std::string& command, const std::string& version) {
    return fmt::format(R"({{"selection": "time by v", "metric": "time", "unit": "ms", "count": 1, "quantiles": [1000],
        "labels": {{"v": "{}"}}, "context": {{"command": "{}"}}}})",
                       version, command);
  };
  const Sandbox box(
      {{"old.json", R"({"inferbudget_snapshot": 1, "sources": [{"path": "r.json", "format": "hyperfine", "records": 2,
        "selections": ["time by v"], "series": [)" +
                        stored("cli -p 'one two'", "1.1") + "," + stored("cli -p 'two three'", "1.1") + "]}]}"},
       {"r.json", R"({"results": [{"command": "cli -p 'one two'", "v": "1.10", "mean": 1, "times": [1]},
                                 {"command": "cli -p 'two three'", "v": "1.10", "mean": 2, "times": [2]}]})"}});
  const Result result = box.check("metric: time, by: [v], max_regression: 5%", "r.json --baseline old.json");
  CHECK(result.outcomes() == "pass fail");
  CHECK_FALSE(result.said.contains("two three"));
}

}  // namespace inferbudget::test
