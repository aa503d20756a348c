#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "formats/findings.hpp"
#include "formats/layout.hpp"
#include "model/hash.hpp"

namespace inferbudget {

/// What becomes of a record that has nothing wrong with it, but perhaps a NaN.
struct Route {
  /// A query that takes the record's samples, or counts it as sound.
  struct Tap {
    std::uint32_t query;
    bool is_tally;
    GroupNumber group;
    const Shortcut* shortcut = nullptr;
  };
  /// In a tap, stands for a group that is given beside the route, so that thousands of series can share one route.
  static constexpr GroupNumber kOwnGroup = UINT32_MAX;

  std::vector<Tap> taps;
  /// The context fields in which the records of one of its groups still agree.
  std::uint32_t watched_context = 0;
  bool is_skipped = false;
  bool is_warmup = false;
};

/// Remembers the routes of records by their layout's `route_key`.
class Routes {
 public:
  /// Null if the record is the first of its kind, or brings news about the context. Else it sets `own_group`.
  const Route* find(Hash key, const Layout& layout, const Record& record, GroupNumber& own_group) {
    const auto found = known_.find(key);
    if (found == known_.end()) return nullptr;
    const Known& known = found->second;
    // The processor guesses that the route is the last one again, and follows it while the table is still being
    // fetched.
    if (known.route != recent_number_) [[unlikely]] {
      recent_number_ = known.route;
      recent_ = &distinct_[known.route];
    }
    own_group = known.own_group;
    return layout.context_key(record, recent_->watched_context) == known.context_key ? recent_ : nullptr;
  }

  [[nodiscard]] std::size_t size() const { return known_.size(); }
  void keep(Hash key, const Route& route, GroupNumber own_group, const Layout& layout, const Record& record);

 private:
  struct Known {
    std::uint32_t route;
    GroupNumber own_group;
    std::uint32_t context_key;
  };

  HashCache<Known> known_;
  std::deque<Route> distinct_;
  HashCache<std::uint32_t> numbers_;
  std::uint32_t recent_number_ = UINT32_MAX;
  const Route* recent_ = nullptr;
};

}  // namespace inferbudget
