#include "check/signal.hpp"

#include <algorithm>

#include "trace/gallop.hpp"

namespace ensue::checking {
namespace {

template <class Choose>
Signal merged(const Signal& a, const Signal& b, Choose choose) {
  Signal result;
  std::size_t i = 0;
  std::size_t j = 0;
  for (Position start = a.start(0); start != forever;) {
    result.add(start, choose(a.grade(i), b.grade(j)));
    const Position a_end = a.end(i);
    const Position b_end = b.end(j);
    start = std::min(a_end, b_end);
    i += a_end == start ? 1 : 0;
    j += b_end == start ? 1 : 0;
  }
  return result;
}

// The longest periods in which a signal reaches a grade, one after another.
class Plateaus {
 public:
  /// Null reaches it always.
  Plateaus(const Signal* signal, Grade least) : signal_(signal), least_(least) {
    if (signal != nullptr) advance();
  }

  const Period* operator->() const { return &current_; }
  void advance() {
    const std::size_t size = signal_ == nullptr ? 0 : signal_->size();
    while (piece_ < size && signal_->grade(piece_) < least_) ++piece_;
    current_.from = piece_ < size ? signal_->start(piece_) : forever;
    while (piece_ < size && signal_->grade(piece_) >= least_) ++piece_;
    current_.to = piece_ < size ? signal_->start(piece_) : forever;
  }

 private:
  const Signal* signal_;
  Grade least_;
  std::size_t piece_ = 0;
  Period current_{-forever, forever};
};

// Where `until` reaches one grade. Each overlap of a plateau of the goal with one of `kept`, or
// with its very end, is seen from one period.
Signal until_reaches(Grade grade, const Signal* kept_signal, const Signal& goal_signal,
                     Window window, Period period) {
  Signal result;
  Period open{period.from, period.from};
  const auto close = [&] {
    if (!open.is_empty()) result.add(open.from, grade);
    if (open.to < period.to) result.add(open.to, Grade::no);
  };
  Plateaus kept(kept_signal, grade);
  Plateaus goal(&goal_signal, grade);
  while (!kept->is_empty() && !goal->is_empty()) {
    const Position first = std::max(goal->from, kept->from);
    const Position last = std::min(goal->to - 1, kept->to);
    // A goal just after an instant lies a little more than a whole number of ticks from it.
    const bool is_just_after = last == kept->to && last % 2 != 0 && window.nearest > 0;
    const Position earliest = window.farthest == forever ? -forever : first - window.farthest;
    const Period seen{std::max({period.from, kept->from, earliest}),
                      std::min(period.to, last - window.nearest + (is_just_after ? 0 : 1))};
    if (first <= last && !seen.is_empty()) {
      if (seen.from > open.to) {
        close();
        open = seen;
      }
      open.to = std::max(open.to, seen.to);
    }
    if (goal->to <= kept->to) {
      goal.advance();
    } else {
      kept.advance();
    }
  }
  close();
  return result;
}

unsigned grades_in(const Signal& signal) {
  unsigned found = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < signal.size(); ++i) {
    found |= 1U << static_cast<unsigned>(signal.grade(i));
  }
  return found;
}

// Position p becomes -p. The result starts where `end` was, and goes on as `before`.
Signal backwards(const Signal& signal, Position end, Grade before) {
  Signal result;
  for (std::size_t i = signal.size(); i-- > 0;) {
    if (signal.start(i) < end) result.add(1 - std::min(signal.end(i), end), signal.grade(i));
  }
  result.add(1 - (signal.size() == 0 ? end : std::min(signal.start(0), end)), before);
  return result;
}

}  // namespace

std::size_t Signal::piece_at(Position position, std::size_t hint) const {
  const auto is_later = [&](std::size_t piece) { return starts_[piece] > position; };
  return gallop<std::size_t>(1, size(), hint + 1, is_later) - 1;
}

void Signal::append(const Signal& other, Period period) {
  for (std::size_t i = other.piece_at(period.from); i < other.size(); ++i) {
    if (other.start(i) >= period.to) break;
    add(std::max(other.start(i), period.from), other.grade(i));
  }
}

void Signal::alternate(Grade other, std::span<const Tick> ticks, Position scale) {
  const std::size_t first = size();
  starts_.resize(first + ticks.size());
  Position* const starts = starts_.data() + first;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < ticks.size(); ++i) starts[i] = ticks[i] * scale;
  grades_.resize(starts_.size(), other);
  // The pattern doubles with each copy.
  const std::span turns = std::span(grades_).subspan(first - 1);
  for (std::size_t done = 2; done < turns.size(); done *= 2) {
    std::copy_n(turns.begin(), std::min(done, turns.size() - done), turns.subspan(done).begin());
  }
}

void Signal::mirror() {
  for (Grade& grade : grades_) grade = checking::mirror(grade);
}

Signal lower_of(const Signal& a, const Signal& b) {
  return merged(a, b, [](Grade x, Grade y) { return std::min(x, y); });
}

Signal higher_of(const Signal& a, const Signal& b) {
  return merged(a, b, [](Grade x, Grade y) { return std::max(x, y); });
}

Signal until(const Signal* kept, const Signal& goal, Window window, Period period) {
  Signal result;
  const unsigned present = grades_in(goal) | (kept == nullptr ? 0 : grades_in(*kept));
  for (unsigned grade = 1; grade < grades; ++grade) {
    if ((present >> grade & 1) == 0) continue;
    Signal layer = until_reaches(static_cast<Grade>(grade), kept, goal, window, period);
    result = result.size() == 0 ? std::move(layer) : higher_of(result, layer);
  }
  if (result.size() == 0) result.add(period.from, Grade::no);
  if (kept == nullptr || window.nearest > 0 || goal.size() == 0 || goal.start(0) >= period.to) {
    return result;
  }
  // A goal that is reached at once needs nothing kept.
  Signal at_once;
  if (goal.start(0) > period.from) at_once.add(period.from, Grade::no);
  at_once.append(goal, {std::max(period.from, goal.start(0)), period.to});
  return higher_of(result, at_once);
}

Signal since(const Signal* kept, const Signal& goal, Window window, Period period) {
  const Signal kept_back = kept == nullptr ? Signal() : backwards(*kept, period.to, Grade::no);
  const Period back{1 - period.to, 1 - period.from};
  const Signal result = until(kept == nullptr ? nullptr : &kept_back,
                              backwards(goal, period.to, Grade::no), window, back);
  return backwards(result, back.to, result.grade(0));
}

}  // namespace ensue::checking
