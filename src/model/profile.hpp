#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace inferbudget {

/// A named part of a whole, such as a stage of a request.
struct Part {
  std::string name;
  double value = 0;

  bool operator==(const Part&) const = default;
};

/// What a kernel or host operation costs in a mean step.
struct Cost {
  std::string name;
  double ms = 0;
  double calls = 0;
};

/// Where a trace's time goes: what explains a change, small enough for a snapshot.
struct Profile {
  /// The names of the parts of `split`, as snapshots store them.
  static constexpr const char* kCompute = "compute";
  static constexpr const char* kExposed = "exposed communication";
  static constexpr const char* kIdle = "idle";
  static constexpr std::size_t kCosts = 40;
  static constexpr std::size_t kCollectives = 256;

  /// Compute, exposed communication, copies and idle, which add up to the mean step, in ms.
  std::vector<Part> split;
  /// The costliest first, at most kCosts of each.
  std::vector<Cost> kernels;
  std::vector<Cost> operations;
  /// Durations in ms in the order of launch, at most kCollectives of each.
  std::vector<double> allreduces;
  std::vector<double> other_collectives;
  /// The longest device event, and the length of all steps together, in ms.
  Part longest;
  double total_ms = 0;
};

}  // namespace inferbudget
