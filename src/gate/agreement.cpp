#include "gate/agreement.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "gate/difference.hpp"

namespace inferbudget {
namespace {

using enum Output::Form;

/// What became of one pair.
struct Result {
  std::vector<double> samples;
  /// How far apart they are, to name the worst first; 0 if they agree.
  double distance = 0;
  std::string where;
};

/// vLLM's rule: at the first token that differs, each side's choice is among the other's likeliest.
Result compare_whole(const Output& own, const Output& reference) {
  if (digest_of(own) == digest_of(reference)) return {{1}};
  const auto at =
      static_cast<std::size_t>(std::ranges::mismatch(own.tokens, reference.tokens).in1 - own.tokens.begin());
  if (at < std::min(own.likeliest.size(), reference.likeliest.size()) &&
      std::ranges::contains(own.likeliest[at], reference.tokens[at]) &&
      std::ranges::contains(reference.likeliest[at], own.tokens[at]))
    return {{1}};
  const bool knows =
      !own.tokens.empty() && !reference.tokens.empty() && own.likeliest.empty() == reference.likeliest.empty();
  return {{0}, 1, knows ? fmt::format("from {} {}", own.likeliest.empty() ? "word" : "token", at + 1) : ""};
}

Result compare_numbers(const Output& own, const Output& reference, const Query& query, std::size_t threads) {
  const Role role = query.metric.role();
  const bool are_tokens = own.holds_token_ids && !own.read;
  if (own.shape != reference.shape) {
    const auto at = std::ranges::mismatch(own.numbers, reference.numbers).in1 - own.numbers.begin();
    return {{role == Role::match ? 0 : NAN},
            INFINITY,
            are_tokens ? fmt::format("from token {}", at + 1)
                       : fmt::format("has the shape {}, against {}", own.shape, reference.shape)};
  }
  // Given one tolerance, the other is 0. Otherwise the coarser of the two data types decides.
  const Pairing& pairing = query.pairing;
  const bool is_given = pairing.atol || pairing.rtol;
  const Closeness close{role,
                        is_given && own.form != opaque ? pairing.atol.value_or(0) : std::max(own.atol, reference.atol),
                        is_given && own.form != opaque ? pairing.rtol.value_or(0) : std::max(own.rtol, reference.rtol)};
  Difference found = difference_of(own, reference, own.form == opaque ? Closeness{Role::match} : close, threads);
  if (own.form == opaque || reference.form == opaque) {
    if (found.apart > 0 && role != Role::match)
      throw Error("'{}' differs, and its packed data type can be compared only by output_match", own.key);
    return {{(found.apart == 0) == (role == Role::match || role == Role::cosine) ? 1.0 : 0.0},
            found.apart > 0 ? 1.0 : 0.0,
            "in its packed bytes"};
  }
  if (role == Role::match) found.samples = {found.apart == 0 ? 1.0 : 0.0};
  if (role == Role::difference) found.samples = {found.largest};
  if (found.apart == 0) return {std::move(found.samples)};
  std::string where = own.shape.empty() ? "" : "at " + describe_index(found.at, own.shape) + " ";
  where = are_tokens            ? fmt::format("from token {}", found.first + 1)
          : own.holds_token_ids ? std::string(trim(where))
                                : fmt::format("{}is {:.6g}, against {:.6g}", where, found.own, found.reference);
  return {std::move(found.samples), std::isnan(found.largest) ? INFINITY : found.largest, where};
}

Result compare_pair(const Pairs::Pair& pair, const Query& query, std::size_t threads) {
  const Output& own = *pair.own;
  const Output& reference = *pair.reference;
  const Role role = query.metric.role();
  if (role == Role::cosine && own.read && own.form == whole_numbers) return {};
  if (own.has_numbers() && reference.has_numbers()) return compare_numbers(own, reference, query, threads);
  const bool is_same = reference.digest != 0 && digest_of(own) == reference.digest &&
                       std::ranges::all_of(own.numbers, [](double x) { return !std::isnan(x); });
  if (own.form == left_out || reference.form == left_out) {
    if (!is_same) throw Error("a snapshot had no room for these numbers; give the budget a reference");
  } else if (role == Role::match) {
    return compare_whole(own, reference);
  } else if (!is_same || !own.has_numbers()) {
    // A null, or a list with one, where the other side has numbers.
    if (reference.has_numbers()) return {{NAN}, INFINITY, "is no list of numbers"};
    throw Error(
        "{} is text, or token ids that a snapshot keeps as a hash; use output_match, or give the budget a reference",
        pair.name);
  }
  return {{role == Role::match || role == Role::cosine ? 1.0 : 0.0}};
}

}  // namespace

Pairs::Pairs(const std::vector<Output>& own, const std::vector<Output>& reference) {
  const auto name_of = [](const std::vector<Output>& all, const Output& one) {
    return one.key.empty() ? fmt::format("output {}", &one - all.data() + 1) : one.key;
  };
  std::unordered_map<std::string, std::pair<const Output*, bool>> by_name;
  for (const Output& output : reference) by_name.try_emplace(name_of(reference, output), &output, false);
  for (const Output& output : own) {
    const auto found = by_name.find(name_of(own, output));
    if (found == by_name.end()) continue;
    found->second.second = true;
    pairs.push_back({&output, found->second.first, found->first});
  }
  for (const Output& output : reference) {
    if (!std::exchange(by_name.at(name_of(reference, output)).second, true))
      missing.push_back(name_of(reference, output));
  }
}

Agreement agreement_of(const Pairs& pairs, const Query& query, std::size_t threads) {
  constexpr std::size_t kNamed = 3;
  Agreement agreement;
  std::vector<std::pair<double, std::string>> differing;
  for (const Pairs::Pair& pair : pairs.pairs) {
    const Result result = compare_pair(pair, query, threads);
    agreement.samples.append_range(result.samples);
    if (result.distance > 0)
      differing.emplace_back(result.distance, trim(shorten(pair.name, 100) + " " + result.where));
  }
  if (differing.empty()) return agreement;
  if (query.metric.role() != Role::match)
    std::ranges::stable_sort(differing, std::greater(), &decltype(differing)::value_type::first);
  agreement.findings = {
      fmt::format("{} of {} differ", differing.size(), counted(pairs.pairs.size(), "output")),
      join(differing | std::views::take(kNamed) | std::views::values | std::ranges::to<Strings>(), "; ")};
  return agreement;
}

}  // namespace inferbudget
