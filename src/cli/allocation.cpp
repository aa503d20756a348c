// A page fault costs more than filling the page, so large blocks ask for huge pages. Only the program has this file.
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

void* operator new(std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  void* const block = std::malloc(size + (size == 0 ? 1 : 0));
  if (block == nullptr) throw std::bad_alloc();
  if (void* first = block; size >= kHugePage && std::align(kHugePage, kHugePage, first, size) != nullptr)
    madvise(first, size - size % kHugePage, MADV_HUGEPAGE);
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
