#include <fmt/format.h>

#include <cmath>
#include <random>

#include "gate/gate.hpp"
#include "gate/noise.hpp"
#include "gate/trend.hpp"
#include "sandbox.hpp"

namespace inferbudget::test {
namespace {

Run run_of(const std::vector<double>& values) {
  static const auto source = std::make_shared<Source>(Source{"run", "plain", 1, {{"ttft"}}});
  Run run{"run", {source}};
  for (const double value : values) {
    run.series.push_back({source,
                          {"ttft"},
                          "ttft",
                          {{"case", std::to_string(run.series.size())}},
                          {},
                          {},
                          Kind::time,
                          1,
                          0,
                          {{Stat::median, value}}});
  }
  return run;
}

const BudgetFile& five_percent() {
  static const BudgetFile file = parse_budget_file("b.yaml", "budgets: [{metric: ttft, max_regression: 5%}]");
  return file;
}

Check against(const std::vector<double>& history, const std::vector<double>& candidates, std::size_t most_runs = 0) {
  Evidence evidence;
  for (const double value : candidates) evidence.candidates.push_back(run_of({value}));
  for (const double value : history) evidence.baselines.push_back(run_of({value}));
  return judge(five_percent(), evidence, {.most_runs = most_runs}).checks[0];
}

std::vector<double> quiet(double level, std::vector<double> then = {}) {
  for (const double wobble : {0.3, -0.4, 0.1, -0.2, 0.5, -0.1, 0.2, -0.5, 0.0})
    then.insert(then.begin(), level * (1 + wobble / 100));
  return then;
}

/// Runs with noise that all checks share, and noise of their own.
struct Machine {
  double shared;
  double own;
  std::mt19937_64 random{7};

  std::vector<double> run(std::size_t checks) {
    std::normal_distribution<double> normal;
    const double mood = shared * normal(random);
    std::vector<double> values(checks);
    for (double& value : values) value = 100 * std::exp(mood + own * normal(random));
    return values;
  }
};

}  // namespace

TEST_CASE("300 unchanged noisy checks fail the gate at most 2% of the time") {
  for (Machine machine : {Machine{0, 0.1}, Machine{0.1, 0.05}}) {
    constexpr int kGates = 300;
    int false_alarms = 0;
    for (int gate = 0; gate < kGates; ++gate) {
      std::vector<Observations> checks(300, {.baseline_runs = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, .tolerance = {0.05}});
      for (int run = 0; run <= 10; ++run) {
        const std::vector<double> values = machine.run(checks.size());
        for (std::size_t i = 0; i < checks.size(); ++i)
          (run < 10 ? checks[i].baselines : checks[i].candidates).push_back(checks[i].value = values[i]);
      }
      std::vector<Comparison> comparisons;
      std::vector<const Comparison*> tests;
      for (const Observations& seen : checks) comparisons.push_back(compare(seen));
      for (const Comparison& comparison : comparisons) tests.push_back(&comparison);
      const double probability = kFalseAlarms / effective_tests(tests);
      false_alarms +=
          std::ranges::any_of(comparisons,
                              [&](const Comparison& one) { return one.distance > one.margin({probability, 1}); })
              ? 1
              : 0;
    }
    CHECK(false_alarms <= kGates / 50);
  }
}

TEST_CASE("among 300 noisy checks the gate fails the one that regressed, and no other") {
  Machine machine{0.02, 0.05};
  Evidence evidence;
  for (int run = 0; run < 20; ++run) evidence.baselines.push_back(run_of(machine.run(300)));
  std::vector<double> values = machine.run(300);
  values[17] *= 2;
  evidence.candidates.push_back(run_of(values));
  const Verdict verdict = judge(five_percent(), evidence, {});
  CHECK(verdict.count(Outcome::fail) == 1);
  CHECK(verdict.checks[17].outcome == Outcome::fail);
  CHECK(verdict.count(Outcome::inconclusive) > 10);
}

TEST_CASE("paired runs keep their level under normal noise, spikes, heavy tails and two modes") {
  std::mt19937_64 random(11);
  const auto normal = [&](double deviation) { return std::normal_distribution(0.0, deviation)(random); };
  const auto sometimes = [&](double share, double size) {
    return std::bernoulli_distribution(share)(random) ? size : 0;
  };
  const std::vector<std::function<double()>> noises{[&] { return normal(0.1); },
                                                    [&] { return normal(0.01) + sometimes(0.15, 0.7); },
                                                    [&] { return 0.05 * std::student_t_distribution(2.0)(random); },
                                                    [&] { return normal(0.005) + sometimes(0.5, 0.25); }};
  constexpr int kTrials = 1000;
  int all = 0;
  for (const auto& noise : noises) {
    for (const std::size_t most : {5, 10, 20}) {
      int false_alarms = 0;
      for (int trial = 0; trial < kTrials; ++trial) {
        Observations seen{.value = 100, .paired = true, .tolerance = {0.05}};
        for (std::size_t pairs = 1; pairs <= most; ++pairs) {
          seen.candidates.push_back(100 * std::exp(noise()));
          seen.baselines.push_back(100 * std::exp(noise()));
          if (pairs == 1) continue;
          const Comparison now = compare(seen);
          const Standard standard{kFalseAlarms, most};
          const bool fails = now.distance > std::max(now.tolerance, now.margin(standard)) && now.is_confirmed(standard);
          false_alarms += fails ? 1 : 0;
          if (fails || !now.is_open()) break;
        }
      }
      CHECK_MESSAGE(false_alarms <= kTrials * 15 / 1000, most);
      all += false_alarms;
    }
  }
  CHECK(all <= 12 * kTrials / 100);
}

TEST_CASE("with reruns to be had, one sound run is enough and a suspect one has to repeat") {
  const auto after = [](const std::vector<double>& candidates) { return against(quiet(100), candidates, 10); };
  CHECK(after({101}).is_settled);
  CHECK(after({140}).outcome == Outcome::inconclusive);
  CHECK_FALSE(after({140}).is_settled);
  CHECK(after({140, 100}).is_settled);
  CHECK(after({140, 100, 101}).outcome == Outcome::pass);
  CHECK(after({110, 111, 109}).outcome == Outcome::fail);
  CHECK_FALSE(against({100, 131, 84, 119, 82, 127, 88, 103, 75, 99}, {100}, 10).is_settled);  // It could hide +30%.
}

TEST_CASE("spikes, modes and creep in the history hide no gross regression") {
  CHECK(against({100, 101, 900, 99}, {200}).outcome == Outcome::fail);
  CHECK(against({100, 102.5}, {205}).outcome == Outcome::fail);
  std::vector<double> creeping{100};
  std::vector<double> two_modes;
  for (int run = 0; run < 25; ++run) {
    creeping.push_back(creeping.back() * (1.08 + (run % 3 - 1) * 0.005));
    two_modes.push_back((run % 3 == 0 ? 130 : 100) + run % 2);
  }
  CHECK(against(creeping, {creeping.back() * 1.08}).outcome == Outcome::fail);
  CHECK(against(two_modes, {131}).outcome == Outcome::inconclusive);
  CHECK(against(two_modes, {200}).outcome == Outcome::fail);
  const Check spike = against(quiet(100, quiet(100, {160, 100, 100.2})), {150});
  CHECK(spike.outcome == Outcome::fail);
  CHECK_SAYS(join(spike.warnings), "lone spikes as large");
}

TEST_CASE("the newest runs of a history show as a step") {
  for (const std::vector<double>& newest : {std::vector{120.0}, {120.0, 120.3}}) {
    std::vector<Run> runs;
    for (const double value : quiet(100, newest)) runs.push_back(run_of({value}));
    const std::vector<Trend::Level> levels = trends_of(five_percent(), runs).at(0).levels;
    CHECK(levels.size() == 2);
    CHECK(levels.back().first == 9);
  }
}

TEST_CASE("the baseline is main's current level") {
  CHECK(against(quiet(100), {110}).outcome == Outcome::fail);
  CHECK(against(quiet(200, quiet(100)), {110}).outcome == Outcome::fail);    // An old step is no noise.
  CHECK(against(quiet(100, {88}), {100}).outcome == Outcome::pass);          // A lucky run.
  CHECK(against(quiet(100, {300}), {120}).outcome == Outcome::fail);         // A wild run.
  CHECK(against(quiet(100, {120}), {120.4}).outcome == Outcome::warn);       // Main has just regressed.
  CHECK(against(quiet(100, {120}), {140}).outcome == Outcome::fail);         // And this is worse again.
  CHECK(against(quiet(120, {100, 100.3}), {120}).outcome == Outcome::fail);  // Main has just improved.
  CHECK(against(std::vector(10, 100.0), {105}).outcome == Outcome::pass);    // Constant: the tolerance decides.
  CHECK(against(std::vector(10, 100.0), {105.1}).outcome == Outcome::fail);
}

TEST_CASE("within the noise a check is inconclusive, and says what would decide it") {
  const std::vector<double> noisy{100, 121, 84, 109, 92, 117, 88, 103, 95, 99};
  const Check check = against(noisy, {125});
  CHECK(check.outcome == Outcome::inconclusive);
  CHECK(check.change_low < 0);
  CHECK(check.detectable > check.change);
  CHECK(check.runs_needed >= 5);
  CHECK(check.runs_needed <= 10);
  CHECK(against(noisy, {125, 130, 122, 127, 124, 126}).outcome == Outcome::fail);
}

TEST_CASE("small losses that add up raise a warning") {
  std::vector<double> creeping;
  for (int merge = 0; merge < 25; ++merge) creeping.push_back(100 + merge * 0.6 + (merge % 2) * 0.2);
  const Check check = against(creeping, {115});
  CHECK(check.outcome == Outcome::warn);
  CHECK_SAYS(check.reason, "small losses have added up");
}

TEST_CASE("with one run a side, the drift inside them is the noise") {
  const Sandbox box({{"steady.json", records("ttft_ms", {100, 101, 100, 99, 100, 101, 99, 100})},
                     {"slow.json", records("ttft_ms", {112, 113, 112, 111, 112, 113, 111, 112})},
                     {"drifting.json", records("ttft_ms", {90, 95, 100, 110, 115, 125, 130, 140})}});
  const Result steady = box.check("metric: ttft, max_regression: 5%", "slow.json --baseline steady.json");
  CHECK(steady.outcomes() == "fail");
  CHECK_SAYS(steady.said, "weak evidence");
  CHECK(box.check("metric: ttft, max_regression: 5%", "drifting.json --baseline steady.json").outcomes() == "fail");
  box.write("lucky.json", records("ttft_ms", {130, 85, 100, 75, 115, 95, 100, 110}));
  CHECK(box.check("metric: ttft, max_regression: 5%", "slow.json --baseline lucky.json").outcomes() == "inconclusive");
  CHECK(box.check("metric: ttft, max_regression: 5%", "slow.json --baseline lucky.json --strict").status == 1);
}

TEST_CASE("a cold first step hides no slowdown of the others") {
  const auto steps = [](double time) {
    std::vector<double> times{4000};
    for (int step = 1; step < 20; ++step) times.push_back(time + step % 3 * 0.2);
    return records("latency_ms", times);
  };
  const Sandbox box({{"a.json", steps(40)}, {"b.json", steps(52)}});
  CHECK(box.check("metric: e2e_latency, max_regression: 5%", "b.json --baseline a.json").outcomes() == "fail");
}

TEST_CASE("a tail that got worse under a budget on the median is warned of") {
  const auto steps = [](double model) {
    std::vector<double> times(400, 1);
    for (std::size_t step = 0; step < times.size(); step += 25) times[step] = model;
    return records("latency_ms", times);
  };
  const Sandbox box({{"a.json", steps(100)}, {"b.json", steps(200)}, {"c.json", steps(110)}});
  const Result doubled = box.check("metric: e2e_latency, max_regression: 5%", "b.json --baseline a.json");
  CHECK(doubled.status == 0);
  CHECK(doubled.outcomes() == "warn");
  CHECK_SAYS(doubled.said, "stat: p99 would hold it");
  CHECK(box.check("metric: e2e_latency, max_regression: 5%", "c.json --baseline a.json").outcomes() == "pass");
}

TEST_CASE("a sweep in order is no drift") {
  const Sandbox box({{"a.json", records("ttft_ms", {100, 101, 200, 202, 400, 401, 800, 808})},
                     {"b.json", records("ttft_ms", {151, 150, 300, 301, 604, 600, 1200, 1210})}});
  CHECK(box.check("metric: ttft, max_regression: 5%", "b.json --baseline a.json").outcomes() == "fail");
}

TEST_CASE("a percentile with few samples, or on the good side, gets a warning") {
  const Sandbox box("a.json", records("control_hz", {1, 2, 3}));
  const std::string said = box.check("metric: control_hz, stat: p95, min: 1 Hz", "a.json").said;
  CHECK_SAYS(said, "p95 of 3 samples is unsteady; it needs 100");
  CHECK_SAYS(said, "p5 watches the bad one");
}

}  // namespace inferbudget::test
