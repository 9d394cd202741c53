#include "engine/world/rows.hpp"

namespace ensue {
namespace {

constexpr std::size_t most_places = 256;

}  // namespace

void Buckets::insert(Hash hash, RowId row) {
  if (row >= links_.size()) links_.resize(row + 1);
  Bucket& bucket = buckets_[hash];
  links_[row] = {none, bucket.first};
  if (bucket.first != none) links_[bucket.first].previous = row;
  bucket = {row, bucket.size + 1};
}

void Buckets::remove(Hash hash, RowId row) {
  const auto found = buckets_.find(hash);
  Bucket& bucket = found->second;
  const auto [previous, next] = links_[row];
  (previous == none ? bucket.first : links_[previous].next) = next;
  if (next != none) links_[next].previous = previous;
  if (--bucket.size == 0) buckets_.erase(found);
}

Rows::Rows(const Sorts& sorts, std::span<const SortId> columns) : width_(columns.size()) {
  const std::size_t places = sorts.count(columns);
  if (places > most_places) return;
  by_place_.assign(places, none);
  for (const SortId column : columns) small_sorts_.push_back(&sorts[column]);
}

RowId Rows::find_hashed(Values tuple) const {
  RowId row = by_hash_.find(hash_of(tuple)).first;
  while (row != none && !std::ranges::equal((*this)[row], tuple)) row = by_hash_.next(row);
  return row;
}

RowId Rows::add(Values tuple) {
  RowId row = capacity_;
  if (free_.empty()) {
    ++capacity_;
    values_.insert(values_.end(), tuple.begin(), tuple.end());
  } else {
    row = free_.back();
    free_.pop_back();
    std::ranges::copy(tuple, values_.data() + (row * width_));
  }
  if (is_small()) {
    by_place_[place_of(tuple)] = row;
  } else {
    by_hash_.insert(hash_of(tuple), row);
  }
  return row;
}

void Rows::remove(RowId row) {
  if (is_small()) {
    by_place_[place_of((*this)[row])] = none;
  } else {
    by_hash_.remove(hash_of((*this)[row]), row);
  }
  free_.push_back(row);
}

}  // namespace ensue
