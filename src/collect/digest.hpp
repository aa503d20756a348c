#pragma once

#include <span>

#include "model/query.hpp"
#include "model/series.hpp"

namespace inferbudget {

/// Fills a series' count, statistics, quantiles and blocks from its samples, which are finite and in the run's order.
void digest(std::span<const double> samples, const Query& query, std::size_t threads, Series& series);

}  // namespace inferbudget
