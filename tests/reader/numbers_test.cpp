#include <rapidcheck.h>

#include "model/series.hpp"
#include "stats/levels.hpp"
#include "stats/quantiles.hpp"
#include "support.hpp"

namespace inferbudget::test {

TEST_CASE("quantiles are NumPy's") {
  CHECK(quantiles(std::vector{1.0, 2.0, 4.0, 8.0}, std::vector{0.0, 50.0, 90.0, 100.0})[2] == doctest::Approx(6.8));
  CHECK(rc::check([] {
    const auto number = rc::gen::oneOf(rc::gen::arbitrary<double>(),
                                       rc::gen::map(rc::gen::inRange(-3, 4), [](int few) { return few * 0.5; }));
    auto all = *rc::gen::container<std::vector<double>>(*rc::gen::inRange<std::size_t>(1, 1500), number);
    const std::vector<double> found = quantiles(all, kGrid);
    std::ranges::sort(all);
    for (std::size_t i = 0; i < kGrid.size(); ++i) RC_ASSERT(found[i] == quantile_of_sorted(all, kGrid[i]));
  }));
}

TEST_CASE("a field's name gives its unit") {
  const auto scale = [](const char* name) { return parse_field_name(name).unit.value_or(Unit{Kind::number, 0}).scale; };
  CHECK(scale("wall_ns") == 1e-6);
  CHECK(scale("Latency [s]") == 1e3);
  CHECK(scale("peak_mb") == 1);
  CHECK(scale("peak_gb") == 1024);
  CHECK(parse_field_name("images_s").unit.value_or(Unit{}).kind == Kind::frequency);
  for (const char* bare : {"logit_min", "tokens", "bytes_per_ms", "ms"}) CHECK(scale(bare) == 0);
  for (const char* rate : {"decode_tok_s", "decode_tokens_per_sec", "Decode (tok/s)", "decodeTps"}) {
    CHECK(parse_field_name(rate).stem == "decode");
    CHECK(parse_field_name(rate).unit.value_or(Unit{}).kind == Kind::token_rate);
  }
}

TEST_CASE("quantities are shown in a unit that suits them") {
  CHECK(format_quantity(1250, Kind::time) == "1.25 s");
  CHECK(format_quantity(0.000215, Kind::time) == "215 ns");
  CHECK(format_quantity(14848, Kind::memory) == "14.5 GiB");
  CHECK(format_quantity(0.016, Kind::ratio) == "1.6%");
  CHECK(format_difference(0.02, Kind::ratio) == "+2 pp");
}

TEST_CASE("a history has steps and outliers, but a machine with two modes has only noise") {
  const Levels stepped = find_levels(std::vector{10.0, 10.1, 9.9, 10.0, 30.0, 10.1, 9.9, 20.0, 20.1, 19.9, 20.0, 20.1});
  REQUIRE(stepped.segments.size() == 2);
  CHECK(stepped.segments[1].runs.front() == 7);
  CHECK(stepped.deviation() < 0.1);
  const Levels switching =
      find_levels(std::vector{10.0, 10.1, 9.9, 13.0, 13.1, 10.0, 10.1, 9.9, 13.0, 12.9, 10.0, 10.1, 10.0});
  CHECK(switching.segments.size() == 1);
  CHECK(switching.deviation() > 1);
}

}  // namespace inferbudget::test
