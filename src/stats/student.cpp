#include "stats/student.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <map>

namespace inferbudget {

double student_threshold(double probability, double freedom) {
  // Thousands of checks ask the same few questions.
  thread_local std::map<std::pair<double, double>, double> known;
  const auto [entry, added] = known.try_emplace({probability, freedom});
  if (added) entry->second = quantile(complement(boost::math::students_t(freedom), probability));
  return entry->second;
}

}  // namespace inferbudget
