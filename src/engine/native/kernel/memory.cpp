#include "engine/native/kernel/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <span>

namespace ensue::native {
namespace {

constexpr std::size_t vector_bytes = lanes * sizeof(Word);
constexpr std::size_t huge_page = std::size_t{2} << 20;

// The last of the words is repeated.
template <class Element>
void put(std::byte* first, std::size_t count, std::span<const Word> words) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto element = static_cast<Element>(words[std::min(i, words.size() - 1)]);
    std::memcpy(first + (i * sizeof element), &element, sizeof element);
  }
}

void put(std::byte* first, std::size_t bytes_each, std::size_t count, std::span<const Word> words) {
  switch (bytes_each) {
    case 1: return put<std::uint8_t>(first, count, words);
    case 4: return put<std::uint32_t>(first, count, words);
    default: return put<Word>(first, count, words);
  }
}

// A network is read all over the place, and with small pages the processor loses track of them.
std::byte* allocate(std::size_t bytes) {
  const std::size_t alignment = bytes < huge_page ? vector_bytes : huge_page;
  const std::size_t size = (bytes / alignment + 1) * alignment;
  void* const start = std::aligned_alloc(alignment, size);
  if (start == nullptr) throw std::bad_alloc();
  if (alignment == huge_page) madvise(start, size, MADV_HUGEPAGE);
  return static_cast<std::byte*>(start);
}

}  // namespace

Memory::Memory(const Kernel& kernel)
    : kernel_(kernel), bytes_(allocate(kernel.memory_bytes), std::free) {
  std::memset(bytes_.get(), 0, kernel.memory_bytes);
  for (const Array& array : kernel.arrays) {
    if (array.offset == SIZE_MAX || array.contents.empty()) continue;
    put(bytes_.get() + array.offset, array.bytes, array.size, array.contents);
  }
}

void Memory::set(ArrayId id, std::size_t position, Word word) {
  const Array& array = kernel_.arrays[id];
  put(bytes_.get() + array.offset + (array.place(position) * array.bytes), array.bytes, 1,
      {&word, 1});
}

}  // namespace ensue::native
