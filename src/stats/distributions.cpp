#include "stats/distributions.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>

namespace inferbudget {

double student_threshold(double probability, double freedom) {
  // Thousands of checks ask the same few questions.
  thread_local std::map<std::pair<double, double>, double> known;
  const auto [entry, added] = known.try_emplace({probability, freedom});
  if (added) entry->second = quantile(complement(boost::math::students_t(freedom), probability));
  return entry->second;
}

double binomial_tail(std::size_t hits, std::size_t trials, double probability) {
  if (hits == 0 || hits == trials) return std::pow(probability, hits);
  return boost::math::ibeta(static_cast<double>(hits), static_cast<double>(trials - hits + 1), probability);
}

}  // namespace inferbudget
