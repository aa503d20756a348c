#include "readers/tools/nccl_words.hpp"

#include <cstdint>

#include "io/bytes.hpp"

namespace inferbudget {

Words WordSplitter::split(std::string_view text) {
  constexpr std::size_t kBlock = 64;
  std::size_t count = 0;
  std::uint64_t was_inside = 0;
  for (std::size_t offset = 0; offset < text.size(); offset += kBlock) {
    const char* const block = text.data() + offset;
    std::uint64_t inside = 0;
    for (unsigned at = 0; at < kBlock; at += 16) inside |= std::uint64_t{bytes_between(block + at, '!', 0xFF)} << at;
    if (text.size() - offset < kBlock) inside &= (std::uint64_t{1} << (text.size() - offset)) - 1;
    if (words_.size() < count + kBlock) words_.resize(2 * count + kBlock);

    std::string_view* word = &words_[count];
    std::uint64_t starts = inside & ~(inside << 1U | was_inside);
    std::uint64_t ends = inside & ~(inside >> 1U);
    if ((inside & was_inside) != 0) {
      word[-1] = {word[-1].data(), block + __builtin_ctzll(ends) + 1};
      ends &= ends - 1;
    }
    for (; starts != 0; starts &= starts - 1, ends &= ends - 1)
      *word++ = {block + __builtin_ctzll(starts), block + __builtin_ctzll(ends) + 1};
    count = static_cast<std::size_t>(word - words_.data());
    was_inside = inside >> (kBlock - 1);
  }
  return {words_.data(), count};
}

}  // namespace inferbudget
