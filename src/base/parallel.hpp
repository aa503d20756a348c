#pragma once

#include <cstddef>
#include <functional>

namespace inferbudget {

/// The cores that this process may use, up to the number that still makes reading faster.
std::size_t usable_cores();

/// Calls `task(0)` to `task(count - 1)` on up to `threads` threads, this one included. Rethrows the earliest task's
/// error.
void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& task);

}  // namespace inferbudget
