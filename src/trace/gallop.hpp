// A search that starts where the last one ended. Readers of a trace mostly move on a little at a
// time, so this costs a step or two, and never more than twice a binary search.
#pragma once

#include <algorithm>

namespace ensue {

/// The first index in [low, high) that `is_past`, or `high`. All after such an index must be too.
template <class Index, class IsPast>
Index gallop(Index low, Index high, Index hint, const IsPast& is_past) {
  if (low >= high) return low;
  hint = std::clamp<Index>(hint, low, high - 1);
  Index stride = 1;
  if (is_past(hint)) {
    for (high = hint; high - low >= stride; high -= stride, stride *= 2) {
      if (!is_past(high - stride)) {
        low = high - stride + 1;
        break;
      }
    }
  } else {
    for (low = hint + 1; high - low >= stride; low += stride, stride *= 2) {
      if (is_past(low + stride - 1)) {
        high = low + stride - 1;
        break;
      }
    }
  }
  while (low < high) {
    const Index middle = low + ((high - low) / 2);
    if (is_past(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace ensue
