// Where the largest of any range of numbers lies, in logarithmic time: a tournament tree.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace ensue::checking {

/// With `std::greater` it finds the smallest. The numbers must outlive it, and stay as they are.
template <class Number, class Less = std::less<>>
class Maxima {
 public:
  Maxima() = default;
  explicit Maxima(const std::vector<Number>& numbers)
      : numbers_(numbers.data()), winners_(numbers.size()) {
    for (std::size_t node = winners_.size(); node-- > 1;) {
      winners_[node] = better(winner(2 * node), winner((2 * node) + 1));
    }
  }

  /// Of [from, to), which may not be empty.
  std::size_t find(std::size_t from, std::size_t to) const {
    auto best = static_cast<std::uint32_t>(from);
    for (from += winners_.size(), to += winners_.size(); from < to; from /= 2, to /= 2) {
      if (from % 2 == 1) best = better(best, winner(from++));
      if (to % 2 == 1) best = better(best, winner(--to));
    }
    return best;
  }

  /// Calls `visit(place)` for the numbers of [from, to) that reach `least`, beginning with the
  /// largest, while it returns true. Returns whether it always did.
  template <class Visit>
  bool each_reaching(Number least, std::size_t from, std::size_t to, const Visit& visit) const {
    while (from < to) {
      const std::size_t i = find(from, to);
      if (Less()(numbers_[i], least)) break;
      if (!visit(i)) return false;
      // Only the smaller side is a call, which keeps the stack shallow.
      const bool goes_on = i - from < to - i
                               ? each_reaching(least, std::exchange(from, i + 1), i, visit)
                               : each_reaching(least, i + 1, std::exchange(to, i), visit);
      if (!goes_on) return false;
    }
    return true;
  }

 private:
  std::uint32_t winner(std::size_t node) const {
    return node < winners_.size() ? winners_[node]
                                  : static_cast<std::uint32_t>(node - winners_.size());
  }
  std::uint32_t better(std::uint32_t a, std::uint32_t b) const {
    return Less()(numbers_[a], numbers_[b]) ? b : a;
  }

  const Number* numbers_ = nullptr;
  std::vector<std::uint32_t> winners_;
};

}  // namespace ensue::checking
