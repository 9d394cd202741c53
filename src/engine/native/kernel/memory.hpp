// The memory on which a kernel works.
#pragma once

#include <cstring>

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

class Memory {
 public:
  /// Of a scheduled kernel, as it is at the start of a run. The kernel must outlive it.
  explicit Memory(const Kernel& kernel);

  std::byte* data() { return reinterpret_cast<std::byte*>(vectors_.data()); }

  /// Of an array of flags or of full words.
  Word get(ArrayId id, std::size_t position) const {
    const Array& array = kernel_.arrays[id];
    const std::byte* place = reinterpret_cast<const std::byte*>(vectors_.data()) + array.offset +
                             (array.place(position) * array.bytes);
    if (array.bytes == 1) return static_cast<Word>(*place);
    Word word = 0;
    std::memcpy(&word, place, sizeof word);
    return word;
  }
  void set(ArrayId id, std::size_t position, Word word);

 private:
  struct alignas(lanes * sizeof(Word)) Vector {
    std::array<Word, lanes> words;
  };

  const Kernel& kernel_;
  LongVector<Vector> vectors_;
};

}  // namespace ensue::native
