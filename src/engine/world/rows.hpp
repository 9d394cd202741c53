// Tuples of values under small numbers, for the atoms of a state and the instances of a rule.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/sorts.hpp"
#include "plan/match.hpp"

namespace ensue {

using RowId = std::uint32_t;

inline Hash hash_of(Values values) {
  Hash hash = 0;
  for (const Value value : values) hash = mix(hash, value);
  return hash;
}

/// Finds rows by a part of their hash; the rows themselves live elsewhere. A numeric model adds and
/// removes a row at every step, so removal closes its gap and leaves no marks that would pile up.
class Slots {
 public:
  struct Slot {
    std::uint32_t hash = 0;
    RowId row = none;
  };

  /// The place of the row with this hash that `is_wanted`, or else the empty one where it belongs.
  template <class Test>
  std::size_t find(std::uint32_t hash, const Test& is_wanted) const {
    std::size_t place = hash & mask_;
    while (slots_[place].row != none &&
           !(slots_[place].hash == hash && is_wanted(slots_[place].row))) {
      place = (place + 1) & mask_;
    }
    return place;
  }
  RowId& operator[](std::size_t place) { return slots_[place].row; }
  RowId operator[](std::size_t place) const { return slots_[place].row; }

  /// These two move other rows to other places.
  void fill(std::size_t place, Slot slot) {
    slots_[place] = slot;
    if (++size_ * 2 > mask_) grow();
  }
  void erase(std::size_t place);

 private:
  void grow();

  std::vector<Slot> slots_{2};
  std::size_t mask_ = 1;
  std::size_t size_ = 0;
};

/// Rows grouped by a hash, with insertion and removal in constant time. Different keys may share a
/// bucket, so a caller checks the rows that it finds.
class Buckets {
 public:
  struct Bucket {
    RowId first = none;
    std::uint32_t size = 0;
  };

  Bucket find(Hash hash) const {
    const RowId first = firsts_[place_of(hash)];
    return first == none ? Bucket{} : Bucket{first, links_[first].size};
  }
  RowId next(RowId row) const { return links_[row].next; }
  void insert(Hash hash, RowId row);
  /// Does nothing if the row is in no bucket.
  void remove(RowId row) {
    if (row < links_.size() && links_[row].size > 0) unlink(row);
  }

 private:
  struct Links {
    RowId previous = none;
    RowId next = none;
    std::uint32_t hash = 0;
    std::uint32_t size = 0;  ///< Of the bucket, in its first row. 0 in a row that is in none.
  };

  std::size_t place_of(Hash hash) const {
    return firsts_.find(static_cast<std::uint32_t>(hash), [](RowId /*first*/) { return true; });
  }
  void unlink(RowId row);

  Slots firsts_;
  std::vector<Links> links_;
};

/// The number of a removed row is used again, so memory follows the rows that exist at one time.
class Rows {
 public:
  Rows(const Sorts& sorts, std::span<const SortId> columns);

  /// `none` if there is no such row.
  RowId find(Values tuple) const {
    if (!is_small()) return by_hash_[slot_of(tuple, hash_of(tuple))];
    const std::size_t place = place_of(tuple);
    return place < by_place_.size() ? by_place_[place] : none;
  }
  /// The row of a tuple within the sorts, and whether it had to be added.
  std::pair<RowId, bool> insert(Values tuple);
  /// The tuple must be new, and within the sorts.
  RowId add(Values tuple) { return insert(tuple).first; }
  void remove(RowId row);

  /// Valid until the next row is added.
  Values operator[](RowId row) const { return {values_.data() + (row * width_), width_}; }
  /// Whether so few tuples are possible that each has a place in a table.
  bool is_small() const { return !by_place_.empty(); }
  /// Above the number of every row.
  std::size_t capacity() const { return keys_.size(); }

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
  std::size_t slot_of(Values tuple, Hash hash) const {
    return by_hash_.find(static_cast<std::uint32_t>(hash), [&](RowId row) {
      return std::equal(tuple.begin(), tuple.end(), (*this)[row].begin());
    });
  }
  RowId store(Values tuple, std::uint32_t key);

  std::size_t width_;
  std::vector<Value> values_;
  std::vector<std::uint32_t> keys_;  ///< By row: its place if the table is small, or else its hash.
  std::vector<RowId> free_;
  std::vector<const Sort*> small_sorts_;
  std::vector<RowId> by_place_;
  Slots by_hash_;
};

}  // namespace ensue
