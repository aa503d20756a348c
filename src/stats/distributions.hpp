#pragma once

#include <cstddef>

namespace inferbudget {

/// The value that Student's t with so many degrees of freedom exceeds with this probability.
double student_threshold(double probability, double freedom);

/// The chance of at least so many hits, where each trial hits with this probability.
double binomial_tail(std::size_t hits, std::size_t trials, double probability);

}  // namespace inferbudget
