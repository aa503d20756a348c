#pragma once

#include <span>
#include <vector>

namespace inferbudget {

/// Exact quantiles as NumPy's default computes them, in linear time. `values` is finite and not empty.
std::vector<double> quantiles(std::span<const double> values, std::span<const double> percents);

double median(std::span<const double> values);
double mean(std::span<const double> values);
/// The sum of squared distances from the mean.
double squared_error(std::span<const double> values);

}  // namespace inferbudget
