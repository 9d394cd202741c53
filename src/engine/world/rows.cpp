#include "engine/world/rows.hpp"

#include <utility>

namespace ensue {
namespace {

constexpr std::size_t most_places = 256;

}  // namespace

void Slots::erase(std::size_t place) {
  --size_;
  for (std::size_t next = (place + 1) & mask_; slots_[next].row != none;
       next = (next + 1) & mask_) {
    // A row moves back into the gap unless that lies before the place where its search begins.
    if (((next - slots_[next].hash) & mask_) < ((next - place) & mask_)) continue;
    slots_[std::exchange(place, next)] = slots_[next];
  }
  slots_[place].row = none;
}

void Slots::grow() {
  // Tables of a few rows change the most, and are quickest with room to spare.
  const std::size_t size = std::max<std::size_t>(32, slots_.size() * 2);
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(size));
  mask_ = size - 1;
  for (const Slot slot : old) {
    if (slot.row != none) slots_[find(slot.hash, [](RowId /*other*/) { return false; })] = slot;
  }
}

void Buckets::insert(Hash hash, RowId row) {
  if (row >= links_.size()) links_.resize(row + 1);
  const std::size_t place = place_of(hash);
  const RowId first = firsts_[place];
  const auto kept = static_cast<std::uint32_t>(hash);
  if (first == none) {
    links_[row] = {none, none, kept, 1};
    firsts_.fill(place, {kept, row});
    return;
  }
  links_[row] = {none, first, kept, links_[first].size + 1};
  links_[first].previous = row;
  firsts_[place] = row;
}

void Buckets::unlink(RowId row) {
  const auto [previous, next, hash, size] = links_[row];
  const std::size_t place = place_of(hash);
  links_[row].size = 0;
  if (next != none) links_[next].previous = previous;
  if (previous != none) {
    links_[previous].next = next;
    --links_[firsts_[place]].size;
  } else if (next != none) {
    links_[next].size = size - 1;
    firsts_[place] = next;
  } else {
    firsts_.erase(place);
  }
}

Rows::Rows(const Sorts& sorts, std::span<const SortId> columns) : width_(columns.size()) {
  const std::size_t places = sorts.count(columns);
  if (places > most_places) return;
  by_place_.assign(places, none);
  for (const SortId column : columns) small_sorts_.push_back(&sorts[column]);
}

inline RowId Rows::store(Values tuple, std::uint32_t key) {
  if (free_.empty()) {
    values_.insert(values_.end(), tuple.begin(), tuple.end());
    keys_.push_back(key);
    return keys_.size() - 1;
  }
  const RowId row = free_.back();
  free_.pop_back();
  Value* next = values_.data() + (row * width_);
  for (const Value value : tuple) *next++ = value;
  keys_[row] = key;
  return row;
}

std::pair<RowId, bool> Rows::insert(Values tuple) {
  if (is_small()) {
    const std::size_t place = place_of(tuple);
    const bool is_new = by_place_[place] == none;
    if (is_new) by_place_[place] = store(tuple, place);
    return {by_place_[place], is_new};
  }
  const auto hash = static_cast<std::uint32_t>(hash_of(tuple));
  const std::size_t slot = slot_of(tuple, hash);
  if (by_hash_[slot] != none) return {by_hash_[slot], false};
  const RowId row = store(tuple, hash);
  by_hash_.fill(slot, {hash, row});
  return {row, true};
}

void Rows::remove(RowId row) {
  if (is_small()) {
    by_place_[keys_[row]] = none;
  } else {
    by_hash_.erase(by_hash_.find(keys_[row], [&](RowId other) { return other == row; }));
  }
  free_.push_back(row);
}

}  // namespace ensue
