// Tells the observer what changed. While it wants nothing, nothing is tracked; the next time that
// it does, it is given everything afresh.
#pragma once

#include <vector>

#include "engine/world/world.hpp"
#include "trace/observer.hpp"

namespace ensue {

/// Sets the columns of all constant states that the observer follows.
void report_constants(const World& world, Observer& observer);

class Reporter {
 public:
  Reporter(const World& world, Observer& observer);

  void changed(AtomId atom) {
    if (is_up_to_date_ && states_[atom.state].is_followed) changes_.push_back(atom);
  }
  /// The row may come to stand for another atom.
  void forget(AtomId atom) {
    std::vector<std::optional<ColumnId>>& columns = states_[atom.state].columns;
    if (atom.row >= columns.size() || !columns[atom.row]) return;
    if (*columns[atom.row] != none) observer_.forget(*columns[atom.row]);
    columns[atom.row].reset();
  }
  /// The world stays as it is over [from, to).
  void hold(Tick from, Tick to);

 private:
  struct Followed {
    bool is_followed;
    std::vector<std::optional<ColumnId>> columns = {};
  };

  void report(AtomId atom);

  const World& world_;
  Observer& observer_;
  std::vector<Followed> states_;
  std::vector<AtomId> changes_;
  bool is_up_to_date_ = false;
  Tick next_wanted_ = INT64_MIN;
};

}  // namespace ensue
