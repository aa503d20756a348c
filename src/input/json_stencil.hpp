#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "input/json_item.hpp"

namespace inferbudget {

/// Whether a member of a record has to be found, and not just checked. Those of the record itself have depth 1.
using WantsMember = std::function<bool(std::string_view key, std::size_t depth)>;

/// The text between the values of records that have been parsed, as a graph that forks where they differ and joins
/// again where they differ only in members that are not wanted. Programs write record after record with the same keys,
/// and laying this over the next is much faster than parsing it.
class JsonStencil {
 public:
  /// `layouts` counts the layout numbers that have been given out.
  JsonStencil(WantsMember wants, std::uint32_t& layouts) : wants_(std::move(wants)), layouts_(layouts) {}

  /// `root` is an object that is known to be sound. A stencil that is full learns no more.
  void learn(const JsonMember& root);
  /// The record that `text` starts with, without its unwanted members; or an item with no root, if it is unlike those
  /// learned or one of those members may hold a NaN. `text` is followed by padding of white space.
  JsonItem match(std::string_view text);

 private:
  struct Cut;

  /// A place between two values.
  struct Fork {
    using Guesses = std::array<const Cut*, 32>;
    /// Chooses `probe` and fills `guesses`, for the cuts that it has now.
    void index();

    Cut* first = nullptr;
    /// Where optional keys follow: the cut to try first, by the byte at `probe`. Trying each in turn is slower.
    std::unique_ptr<Guesses> guesses;
    std::uint32_t probe = 0;
    std::uint32_t number = 0;
  };

  /// Fixed text, and then what happens to one member.
  struct Cut {
    /// The first four take any scalar, and differ in what they try first.
    enum class Then : std::uint8_t { number, count, string, word, list, object_begins, object_ends, record_ends };

    [[nodiscard]] bool fits(const char* at, const char* end) const;

    /// The start of `fixed`, and a bit for each of its bytes.
    alignas(16) std::array<char, 32> head{};
    std::uint32_t head_bits = 0;
    Then then = Then::word;
    /// It has met a string that is not short.
    mutable bool is_long = false;
    /// An unwanted member borrows the record's own place, 0.
    std::size_t member = 0;
    Fork* next = nullptr;
    /// What to try if this does not fit.
    Cut* other = nullptr;
    std::string fixed;

    const Cut* previous_wanted = nullptr;
    std::string_view key;
    std::size_t depth = 0;
    std::size_t descendants = 0;
  };

  class Lesson;

  void forget_cuts();
  JsonItem finish(const Cut& last, std::string_view text, std::string_view nonfinite);

  WantsMember wants_;
  std::uint32_t& layouts_;
  Fork start_;
  std::unordered_map<std::uint64_t, Fork> forks_;
  std::deque<Cut> cuts_;
  /// The paths of unwanted objects and lists that follow no pattern. They are checked whole.
  std::unordered_set<std::uint64_t> opaque_;
  std::size_t fixed_bytes_ = 0;
  std::size_t failed_lessons_ = 0;
  bool leaves_some_out_ = false;

  std::vector<JsonMember> members_;
  /// The end of the records whose keys `members_` has.
  const Fork* last_ = nullptr;
};

}  // namespace inferbudget
