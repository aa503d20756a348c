#include <fmt/format.h>
#include <rapidcheck.h>

#include "base/error.hpp"
#include "readers/snapshot/snapshot.hpp"
#include "support.hpp"

namespace inferbudget::test {
namespace {

std::string one_test(const std::string& lines) {
  return "# nThread 1 nGpus 1\n" + lines + "\n# Out of bounds values : 0 OK\n";
}

/// The snapshot, or the refusal.
std::string outcome(const std::string& log, Pacing pacing) {
  try {
    return write_snapshot(read_text(log, "n.log", {.pacing = pacing}));
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("nccl-tests' rows survive launchers, and need the footer") {
  const std::string log = project_file("tests/fixtures/nccl.log");
  CHECK(values(read_text(log, "n.log"), "bus_bandwidth") == std::vector{0.5, 200.0});
  CHECK_SAYS(refusal(log.substr(0, log.find("Out of bounds")), "n.log"), "did not finish");
  CHECK(values(read_text(replace_all(log, "0 OK", "2 FAILED"), "n.log"), "errors", "sum").back() == 1);
}

TEST_CASE("each of nccl-tests' tests has its own labels, and each row its own count of wrong values") {
  const auto test = [](const std::string& head, const std::string& wrong) {
    return "# nThread 1 nGpus 1\n" + head + "8 2 float sum -1 1 2 3 " + wrong +
           " 4 5 6 1\n16\t4 float sum -1 1 2 7 0 4 5 6 0\n" + "# Out of bounds values : 0 OK\n";
  };
  const Run run = read_text(test("", "0") + test("# Rank 0\n", "4"), "n.log");
  CHECK(values(run, "errors", "sum") == std::vector{1.0, 0.0, 5.0, 0.0});
  CHECK(describe(run.series.front().labels) == "redop=sum, size=8, test=1, type=float");
  CHECK(describe(run.series.back().labels) == "ranks=1, redop=sum, size=16, test=2, type=float");
}

TEST_CASE("nccl-tests' columns stay in place whatever is printed beside them") {
  const std::string info = "node-1:7:7 [0] NCCL INFO Channel 00 : 0 1\n";
  const std::string per_iteration = "time algbw busbw #wrong i_min i_max i_p99 i_cv% ";
  for (const std::string& lines : Strings{
           "8 2 float sum -1 1000.0 2 3 0 4 5 6 0",
           " 0:  8 2 float sum -1 1000.0 2 3 0 4 5 6 0\r",
           "8 2 float sum -1 1000.0 2 3 0 4 5 6 0  2026-03-04 10:00:00",
           "# size count type redop root " + per_iteration + per_iteration +
               "\n8 2 float sum -1 1000.0 2 3 0 7 7 7 7 4 5 6 0 7 7 7 7",
           "8 2 float sum 1000.0 2 3 0 4 5 6 0 3f2a:1:1 [0] NCCL INFO x",
           "8 2 float sum -1 3f2a:1:1 [0] NCCL INFO x\n 1000.0 2 3 0 4 5 6 0",
           "8 2 float sum -1\n 1000.0 2 " + info + " 3 0 4 5 " + info + " 6 0",
           "8 2 float 0 1000.0 2 3 0 4 5 6 0 2026-03-04 10:00:00",
           "8 2 float sum -1" + info + " 1000.0 2 3 0 4 5 6 0",
           "8 2 float sum -1 1000.0 2 3 0" + info + info + " 4 5 6 0",
           "8 2 float sum -1 1000.0 2 3 N/A" + info + " 4 5 6 N/A" + info,
           "8 2 float sum -1 1000.0 2 3 0 4 5 6 0" + info,
           "8 2 float sum -1 1000.0 2 3 0[1,1]<stdout>:3fa8:7:7 [0] NCCL INFO\n[1,0][node-1:7]<stdout>: 4 5 6 0",
       }) {
    CAPTURE(lines);
    const Run run = read_text(one_test(lines), "n.log", {{whole("in_place_busbw_gb_s")}});
    CHECK(value(run, "time") == 1);
    CHECK(value(run, "bus_bandwidth") == 3);
    CHECK(value(run, "in_place_busbw_gb_s") == 6);
    CHECK(values(run, "errors", "sum") == std::vector{0.0});
  }
  CHECK(value(read_text(one_test("8 2 float sum -1 0 inf inf 0 4 5 6 0"), "n.log"), "nonfinite", "sum") == 2);
  CHECK_SAYS(refusal(one_test("8 2 float sum -1 1 2 3 0 7 4 5 6 0 7"), "n.log"), "n.log:2: this row has more columns");
  CHECK_SAYS(refusal(one_test("8 2 float sum -1 1 2 3 0"), "n.log"), "n.log:3: a row above is incomplete");
  CHECK_SAYS(refusal("\n# nThread 1 nGpus 1\n" + one_test(""), "n.log"), "n.log:2: the test that starts here");
}

TEST_CASE("mpirun's tag may land inside nccl-tests' comments") {
  const std::string log =
      "# Collective test starting: @a_perf\n# nThread@ 1 nGpus 1\n# Rank@ 0\n# size count type redop root time algbw "
      "bus@bw\n"
      "8 2 float sum -1 1 2 3 0 4 5 6 0\n# Out of bounds values : 0 @OK@a:1:1 [0] NCCL INFO\n";
  const std::string first = one_test("");
  CHECK(outcome(first + replace_all(log, "@", "[1,0]<stdout>:"), {}) == outcome(first + replace_all(log, "@", ""), {}));
  CHECK(values(read_text(first + replace_all(log, "@", "[1,0]<stdout>:"), "n.log"), "errors", "sum") ==
        std::vector{0.0});
}

TEST_CASE("other output hides neither a test of nccl-tests nor its failure") {
  const std::string test = one_test("8 2 float sum -1 1 2 3 0 4 5 6 0");
  CHECK_SAYS(refusal(test + "x" + test, "n.log"), "n.log:6: the test that ends here");
  CHECK(values(read_text(test + replace_all(test, "# nThread", "# x nThread"), "n.log"), "time").size() == 2);
  CHECK(values(read_text(replace_all(test, "0 OK", "2 FAILED a:1:1 OK"), "n.log"), "errors", "sum").back() == 1);
}

TEST_CASE("any cut of an nccl-tests log into pieces, on any number of threads, gives the same outcome") {
  CHECK(rc::check([] {
    const std::string info = "a:1:1 [0] NCCL INFO #1 <x>\n";
    const auto rarely = [] { return *rc::gen::resize(100, rc::gen::inRange(0, 40)) == 0; };
    const auto gap = [&] { return *rc::gen::element<std::string>("", "", "[1,0]<stdout>:", info, info + info + info); };
    std::string log;
    for (int tests = *rc::gen::inRange(1, 6); tests > 0; --tests) {
      log +=
          *rc::gen::element<std::string>("", "", "", "# Collective test starting: a_perf\n") + "# nThread 1 nGpus 1\n";
      for (int ranks = *rc::gen::inRange(0, 3); ranks > 0; --ranks) log += gap() + "#  Rank 0\n";
      for (int rows = *rc::gen::inRange(0, 6); rows > 0; --rows) {
        log += fmt::format("{} 2 float sum -1{} 1.0 2 {} 0", 8 * rows, gap(), *rc::gen::inRange(1, 99));
        log += gap() + (rarely() ? "\n" : " 4 5 6 1\n");
      }
      if (!rarely()) log += rarely() ? "# Out of bounds values : 2 FAILED\n" : "# Out of bounds values : 0 OK\n";
    }
    const Pacing pacing{*rc::gen::element<std::size_t>(1, 3),
                        *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, 200))};
    RC_ASSERT(outcome(log, pacing) == outcome(log, {}));
  }));
}

}  // namespace inferbudget::test
