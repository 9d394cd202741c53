#include "engine/native/kernel/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace ensue::native {
namespace {

constexpr std::size_t vector_bytes = lanes * sizeof(Word);
constexpr std::size_t huge_page = std::size_t{2} << 20;

template <class Element>
void put(std::byte* place, Word word) {
  const auto element = static_cast<Element>(word);
  std::memcpy(place, &element, sizeof element);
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
  for (ArrayId id = 0; id < kernel.arrays.size(); ++id) {
    const Array& array = kernel.arrays[id];
    if (array.offset == SIZE_MAX || array.contents.empty()) continue;
    for (std::size_t i = 0; i < array.size; ++i) {
      set(id, i, array.contents[std::min(i, array.contents.size() - 1)]);
    }
  }
}

void Memory::set(ArrayId id, std::size_t position, Word word) {
  const Array& array = kernel_.arrays[id];
  std::byte* place = bytes_.get() + array.offset + (position * array.bytes);
  switch (array.bytes) {
    case 1: return put<std::uint8_t>(place, word);
    case 4: return put<std::uint32_t>(place, word);
    default: return put<Word>(place, word);
  }
}

}  // namespace ensue::native
