#include "engine/native/kernel/memory.hpp"

#include <algorithm>
#include <span>

namespace ensue::native {
namespace {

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

}  // namespace

Memory::Memory(const Kernel& kernel)
    : kernel_(kernel), vectors_((kernel.memory_bytes / sizeof(Vector)) + 1) {
  for (const Array& array : kernel.arrays) {
    if (array.offset == SIZE_MAX || array.contents.empty()) continue;
    put(data() + array.offset, array.bytes, array.size, array.contents);
  }
}

void Memory::set(ArrayId id, std::size_t position, Word word) {
  const Array& array = kernel_.arrays[id];
  put(data() + array.offset + (array.place(position) * array.bytes), array.bytes, 1, {&word, 1});
}

}  // namespace ensue::native
