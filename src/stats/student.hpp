#pragma once

namespace inferbudget {

/// The value that Student's t with so many degrees of freedom exceeds with this probability.
double student_threshold(double probability, double freedom);

}  // namespace inferbudget
