#include <csv.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include "base/error.hpp"
#include "io/decode.hpp"
#include "parse/table.hpp"
#include "readers/snapshot/snapshot.hpp"
#include "support.hpp"

namespace inferbudget::test {
namespace {

Reading with_format(const std::string& yaml) { return {.formats = parse_formats(yaml::Node::parse("formats", yaml))}; }

std::string decoded(const std::string& bytes) { return as_text(Stream::of_text("file", bytes)).rest(); }

Strings cells_by_libcsv(const std::string& row) {
  Strings cells;
  const auto add = [](void* text, std::size_t size, void* all) {
    static_cast<Strings*>(all)->emplace_back(trim({static_cast<const char*>(text), size}));
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_parse(&parser, row.data(), row.size(), add, nullptr, &cells);
  csv_fini(&parser, add, nullptr, &cells);
  csv_free(&parser);
  return cells;
}

}  // namespace

TEST_CASE("a table gives the same result however it was saved") {
  for (const char* text : {
           "phase,ttft_ms\nwarmup,90\nrun,1.5\nrun,2500.5\n",
           "Phase;TTFT (ms)\r\nWarmup;90\r\nrun;1,5\r\nrun;2.500,5\r\n",
           "phase\tttft_s\nwarmup\t9\nrun\t0.0015\nrun\t2.5005",
           "sep=;\nphase;ttft_ms\nwarmup;90\n;\n\nrun;1,5\nrun;2 500,5\n",
           "Latency report,\nMade on 2 January "
           "2027,\n,\nphase,ttft_ms\nwarmup,90\nrun,1.5\nrun,\"2,500.5\"\nTotal,2592\n",
           "\"phase\",\"note\",\"ttft_ms\"\n\"warmup\",\"a,b\",\"90\"\n\"run\",\"two\nlines\",\"1.5\"\n\"run\",\"\","
           "\"2500.5\"\n",
           "# made by bench\nphase , ttft\nwarmup , 90 ms\nrun , 1.5 ms\nphase , ttft\nrun , 2.5005 s\nrun , N/A\n",
           "phase,ttft_ms\rwarmup,90\rrun,1.5\rrun,2500.5\r",
           "ttft_ms\n1,5\n2500,5\n",
           ",ttft_ms\n0,1.5\n1,2500.5\n",
           "No,ttft_ms\n1,1.5\n2,2500.5\n",
           "phase,ttft\n-,[s]\nrun,0.0015\nrun,2.5005\n",
           "```csv\nphase,ttft_ms\nrun,\u00a01.5\nrun,2500.5\n```\n",
       }) {
    CAPTURE(text);
    CHECK(value(read_text(text, "run.csv"), "ttft", "mean") == 1251);
  }
}

TEST_CASE("pandas' index column is no whole part of a number") {
  CHECK(value(read_text(",ttft_ms\n0,900\n1,950\n", "run.csv"), "ttft", "max") == 950);
}

TEST_CASE("a table that is broken or in doubt is refused with its line") {
  CHECK_SAYS(refusal("a,ttft_ms,b\nx,1,2\nx,9", "r.csv"), "r.csv:3: this row has 2 cells");
  CHECK_SAYS(refusal("a,ttft_ms\nx,1\nx,2\nx,\"9\n", "r.csv"), "r.csv:4: a quote is never closed");
  CHECK_SAYS(refusal("a;ttft_ms\nx;7\nx;1,234\n", "r.csv"), "line 3: '1,234'");
  CHECK_SAYS(refusal("a,ttft_ms\n,s\nx,1\n", "r.csv"), "line 2: 'ttft_ms' holds text");
  CHECK_SAYS(refusal("1,2\n3,4\n", "r.csv"), "no header");
  CHECK_SAYS(refusal("nothing to see\n", "r.txt"), "no known format");
}

TEST_CASE("a format settles the decimal mark and names a headerless table's columns") {
  CHECK(value(read_text("a;ttft_ms\nx;1,234\n", "r.csv", with_format("own: {files: r.csv, decimal: comma}")), "ttft") ==
        1.234);
  const Reading smi = with_format("smi: {files: r.csv, extends: nvidia-smi, columns: [timestamp, index, memory.used]}");
  CHECK(values(read_text("2027/01/02 10:00:00.1, 0, 10\n2027/01/02 10:00:00.1, 1, 20\n", "r.csv", smi),
               "peak_gpu_memory") == std::vector{10.0, 20.0});
}

TEST_CASE("any cut of a table into pieces gives the same series") {
  CHECK(rc::check([] {
    std::string text = "note,ttft_ms,error\nfirst,1,\n";
    for (int rows = *rc::gen::inRange(1, 80); rows > 0; --rows) {
      text += fmt::format("{},{},{}\n", *rc::gen::element<std::string>("Total", "\"b,\n\"\"c\"\"\"", ""),
                          *rc::gen::inRange(1, 99), *rc::gen::element("", "", "oom"));
    }
    const Pacing pacing{*rc::gen::inRange<std::size_t>(1, 5), *rc::gen::inRange<std::size_t>(1, 200)};
    RC_ASSERT(write_snapshot(read_text(text, "r.csv", {.pacing = pacing})) == write_snapshot(read_text(text, "r.csv")));
  }));
}

TEST_CASE("white space may follow a quoted cell") {
  CHECK(value(read_text("a,ttft_ms\nx,1\n\"b,c\"\t,2\n\"d,e\" ,3\n", "r.csv"), "ttft") == 2);
}

TEST_CASE("a row's cells are those that libcsv finds") {
  CHECK(rc::check([] {
    const auto cell = [] {
      std::string text = "x";
      for (int parts = *rc::gen::inRange(0, 40); parts > 0; --parts)
        text += *rc::gen::element<std::string>("a", ",", "\"\"", "\n", " b");
      return *rc::gen::element<std::string>("\"" + text + "\"", " \"" + text + "\" ", "bare", "\"5\" disk\"");
    };
    const std::string row = fmt::format("{},7,{}", cell(), cell());
    const std::string text = "a,ttft_ms,b\nx,1,y\n" + row + *rc::gen::element("\n", "\r\n") + "x,nan,y\n";
    const Run run = read_text(text, "r.csv", {{{.metric = "ttft", .by = {"a", "b"}}}});
    const Strings cells = cells_by_libcsv(row);
    RC_ASSERT(run.series[1].labels == shown_labels({{"a", cells[0]}, {"b", cells[2]}}));
    RC_ASSERT(run.series[0].findings.at(0).contains(fmt::format("line {}", 4 + count_bytes(row, '\n'))));
  }));
}

TEST_CASE("a log is read through named groups") {
  const Reading log = with_format(
      R"(log: {files: "*.log", labels: [batch], pattern: 'batch=(?P<batch>\d+) first token (?P<ttft>\S+ m?s)'})");
  const Run run = read_text(
      "start\nbatch=1 first token 12 ms\r[INFO] batch=8 first token 0.5 s\r\nbatch=1 first token 14 ms", "a.log", log);
  CHECK(values(run, "ttft") == std::vector{13.0, 500.0});
  CHECK(run.sources[0]->notes == Strings{"1 line that no pattern matches"});
}

TEST_CASE("gzip, zstd and UTF-16 are decoded, and refused when cut short") {
  using namespace std::string_literals;
  const std::string gzip = "\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\x4c\x4a\x06\0\xc2\x41\x24\x35\x03\0\0\0"s;
  const std::string zstd = "\x28\xb5\x2f\xfd\x00\x58\x19\0\0abc"s;
  CHECK(decoded(gzip + gzip) == "abcabc");
  CHECK(decoded(zstd + zstd) == "abcabc");
  CHECK(decoded("\xff\xfe\x61\0\xb5\0"s) == "aµ");
  CHECK(decoded("\xef\xbb\xbfx") == "x");
  CHECK_THROWS_WITH_AS(decoded(gzip.substr(0, gzip.size() - 2)), doctest::Contains("cut short"), Error);
  CHECK_THROWS_WITH_AS(decoded(zstd.substr(0, zstd.size() - 1)), doctest::Contains("cut short"), Error);
  CHECK_THROWS_WITH_AS(decoded(replace_all(gzip, "\xc2", "\xc3")), doctest::Contains("damaged"), Error);
}

}  // namespace inferbudget::test
