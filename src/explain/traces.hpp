#pragma once

// Causes that a trace's profile shows. Each function takes a check whose series comes from a trace.

#include <map>
#include <string>
#include <vector>

#include "gate/verdict.hpp"

namespace inferbudget {

/// Finds the ranks that the others wait for, once for each run.
class Stragglers {
 public:
  explicit Stragglers(const std::vector<Run>& runs) : runs_(runs) {}

  /// In the run that `source` belongs to; "" if no rank stands out.
  const std::string& describe(const Source& source, bool allreduces_only);

 private:
  const std::vector<Run>& runs_;
  std::map<std::pair<const Run*, bool>, std::string> found_;
};

decltype(Check::breakdowns) trace_breakdowns(const Check& check);

/// The most telling first; some may be empty.
Strings trace_causes(const Check& check, Stragglers& stragglers);

}  // namespace inferbudget
