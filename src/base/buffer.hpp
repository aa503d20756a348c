#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace inferbudget {

/// A vector that grows by realloc, which moves a large block without copying it, and so without holding it twice.
/// New items are not cleared.
template <typename Item>
class Buffer {
  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { std::free(begin_); }

  void swap(Buffer& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

  /// For at least so many more items.
  [[gnu::noinline]] void make_room(std::size_t more = 1) {
    constexpr std::size_t kLargestStep = std::size_t{1} << 24U;
    const std::size_t count = size();
    const std::size_t capacity = count + std::max({more, std::min(count, kLargestStep), 4UZ});
    auto* const grown = static_cast<Item*>(std::realloc(static_cast<void*>(begin_), capacity * sizeof(Item)));
    if (grown == nullptr) throw std::bad_alloc();
    begin_ = grown;
    end_ = grown + count;
    limit_ = grown + capacity;
  }
  Item& add_within_capacity() { return *end_++; }

  void resize(std::size_t count) {
    if (count > static_cast<std::size_t>(limit_ - begin_)) make_room(count - size());
    end_ = begin_ + count;
  }
  void clear() { end_ = begin_; }
  void push_back(Item item) {
    if (is_full()) [[unlikely]]
      make_room();
    add_within_capacity() = item;
  }
  void append(std::span<const Item> more) {
    resize(size() + more.size());
    std::ranges::copy(more, end_ - more.size());
  }

  [[nodiscard]] Item* begin() const { return begin_; }
  [[nodiscard]] Item* end() const { return end_; }
  [[nodiscard]] Item& back() const { return end_[-1]; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  [[nodiscard]] bool empty() const { return end_ == begin_; }
  [[nodiscard]] bool is_full() const { return end_ == limit_; }

 private:
  Item* begin_ = nullptr;
  Item* end_ = nullptr;
  Item* limit_ = nullptr;
};

}  // namespace inferbudget
