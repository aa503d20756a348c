#include "gate/verdict.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace inferbudget {
namespace {

constexpr auto kNames =
    std::to_array<std::string_view>({"error", "fail", "warn", "inconclusive", "accepted", "skipped", "pass"});

}  // namespace

std::string_view name_of(Outcome outcome) { return kNames.at(static_cast<std::size_t>(outcome)); }

std::optional<Outcome> outcome_named(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<Outcome>(found - kNames.begin()));
}

std::string Check::title() const { return subject.empty() ? name : name + " (" + subject + ")"; }

std::optional<double> Check::limit_broken_by(std::optional<double> figure) const {
  if (figure && max && *figure > *max + 1e-12 * std::abs(*max)) return max;
  return figure && min && *figure < *min - 1e-12 * std::abs(*min) ? min : std::nullopt;
}

std::size_t Verdict::count(Outcome wanted) const {
  return static_cast<std::size_t>(std::ranges::count(checks, wanted, &Check::outcome));
}

std::size_t Verdict::count_incomplete() const {
  const auto lacks = [](const Check& check) { return check.outcome == Outcome::pass && !check.is_complete; };
  return static_cast<std::size_t>(std::ranges::count_if(checks, lacks));
}

bool Verdict::is_complete() const {
  return count(Outcome::pass) + count(Outcome::fail) - count_incomplete() == checks.size();
}

int Verdict::exit_status() const { return outcome == Outcome::error ? 2 : outcome == Outcome::fail ? 1 : 0; }

void Verdict::add_problem(std::string name, std::string reason) {
  checks.push_back({.name = std::move(name), .outcome = Outcome::error, .reason = std::move(reason)});
  outcome = Outcome::error;
}

}  // namespace inferbudget
