// Tuples of values under small numbers, for the atoms of a state and the instances of a rule.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/sorts.hpp"

namespace ensue {

using RowId = std::uint32_t;

inline Hash hash_of(Values values) {
  Hash hash = 0;
  for (const Value value : values) hash = value.hash(hash);
  return hash;
}

/// Rows grouped by a hash, with insertion and removal in constant time. Different keys may share a
/// hash, so a caller checks the rows that it finds.
class Buckets {
 public:
  struct Bucket {
    RowId first = none;
    std::uint32_t size = 0;
  };

  Bucket find(Hash hash) const {
    const auto found = buckets_.find(hash);
    return found == buckets_.end() ? Bucket{} : found->second;
  }
  RowId next(RowId row) const { return links_[row].next; }
  void insert(Hash hash, RowId row);
  void remove(Hash hash, RowId row);

 private:
  struct Links {
    RowId previous;
    RowId next;
  };

  absl::flat_hash_map<Hash, Bucket, AlreadyHashed> buckets_;
  std::vector<Links> links_;
};

/// The number of a removed row is used again, so memory follows the rows that exist at one time.
class Rows {
 public:
  Rows(const Sorts& sorts, std::span<const SortId> columns);

  /// `none` if there is no such row.
  RowId find(Values tuple) const {
    if (!is_small()) return find_hashed(tuple);
    const std::size_t place = place_of(tuple);
    return place < by_place_.size() ? by_place_[place] : none;
  }
  /// The tuple must be new, and within the sorts.
  RowId add(Values tuple);
  void remove(RowId row);

  /// Valid until the next `add`.
  Values operator[](RowId row) const { return {values_.data() + (row * width_), width_}; }
  /// Whether so few tuples are possible that each has a place in a table.
  bool is_small() const { return !by_place_.empty(); }
  /// Above the number of every row.
  std::size_t capacity() const { return capacity_; }

 private:
  std::size_t place_of(Values tuple) const {
    std::size_t place = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      const std::uint32_t position = small_sorts_[i]->position(tuple[i]);
      if (position == none) return SIZE_MAX;
      place = (place * small_sorts_[i]->size) + position;
    }
    return place;
  }
  RowId find_hashed(Values tuple) const;

  std::size_t width_;
  std::size_t capacity_ = 0;
  std::vector<Value> values_;
  std::vector<RowId> free_;
  std::vector<const Sort*> small_sorts_;
  std::vector<RowId> by_place_;
  Buckets by_hash_;
};

}  // namespace ensue
