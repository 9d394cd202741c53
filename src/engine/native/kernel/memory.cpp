#include "engine/native/kernel/memory.hpp"

#include <algorithm>
#include <new>

namespace ensue::native {
namespace {

constexpr std::size_t vector_bytes = lanes * sizeof(Word);

template <class Element>
void put(std::byte* place, Word word) {
  const auto element = static_cast<Element>(word);
  std::memcpy(place, &element, sizeof element);
}

}  // namespace

Memory::Memory(const Kernel& kernel)
    : kernel_(kernel),
      bytes_(static_cast<std::byte*>(std::aligned_alloc(
                 vector_bytes, (kernel.memory_bytes / vector_bytes + 1) * vector_bytes)),
             std::free) {
  if (!bytes_) throw std::bad_alloc();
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
