#define DOCTEST_CONFIG_IMPLEMENT
#include "support.hpp"

#include <cmath>
#include <cstdlib>

#include "base/error.hpp"
#include "readers/artifact.hpp"

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=20270102 max_success=150", 0);
  return doctest::Context(argc, argv).run();
}

namespace inferbudget::test {

Run read_text(std::string text, const std::string& name, Reading reading) {
  reading.everything = true;
  return read_artifact(Stream::of_text(name, std::move(text)), true, reading, reading.pacing);
}

std::string refusal(std::string text, const std::string& name, Reading reading) {
  try {
    for (const Series& series : read_text(std::move(text), name, std::move(reading)).series) {
      if (!series.problem.empty()) return series.problem;
    }
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::vector<double> values(const Run& run, std::string_view metric, std::string_view stat) {
  std::vector<double> found;
  for (const Series& series : run.series) {
    if (series.metric == metric)
      found.push_back(Stat::parse(stat).and_then([&](Stat known) { return series.value(known); }).value_or(NAN));
  }
  return found;
}

doctest::Approx value(const Run& run, std::string_view metric, std::string_view stat) {
  const std::vector<double> found = values(run, metric, stat);
  REQUIRE_MESSAGE(found.size() == 1, std::string(metric));
  return doctest::Approx(found[0]).scale(0);
}

std::string project_file(const std::string& path) { return Stream::open(PROJECT_ROOT "/" + path).rest(); }

}  // namespace inferbudget::test
