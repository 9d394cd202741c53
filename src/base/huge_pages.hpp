// An allocator that puts long series in huge pages. Faulting in small ones would take a third of
// the time in which a network is set up, and a run that reads all over it would lose track of them.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace ensue {

template <class Item>
struct HugePages {
  using value_type = Item;
  static constexpr std::size_t page = std::size_t{2} << 20;

  Item* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(Item);
    if (bytes < page) return std::allocator<Item>().allocate(count);
    const std::size_t whole = (bytes + page - 1) / page * page;
    void* const first = ::operator new(whole, std::align_val_t{page});
    madvise(first, whole, MADV_HUGEPAGE);
    return static_cast<Item*>(first);
  }
  void deallocate(Item* first, std::size_t count) {
    if (count * sizeof(Item) < page) return std::allocator<Item>().deallocate(first, count);
    ::operator delete(first, std::align_val_t{page});
  }
  bool operator==(const HugePages&) const = default;
};

template <class Item>
using LongVector = std::vector<Item, HugePages<Item>>;

}  // namespace ensue
