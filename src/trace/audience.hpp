// Several observers of one run. Each is told only of the atoms and the times that it wants.
#pragma once

#include <vector>

#include "trace/observer.hpp"

namespace ensue {

class Audience final : public Observer {
 public:
  void add(Observer& observer) { members_.push_back({&observer}); }
  /// What to hand to an engine: a lone member needs no go-between.
  Observer& front() { return members_.size() == 1 ? *members_[0].observer : *this; }

  void begin(const Clock& clock) override;
  bool follows(StateId state) const override;
  ColumnId column(StateId state, Values arguments) override;
  void forget(ColumnId column) override;
  Tick next_wanted(Tick now) const override;
  void set(ColumnId column, Value value) override;
  void clear() override;
  void hold(Tick from, Tick to) override;
  void finish() override;

 private:
  struct Listener {
    Observer* observer;
    std::vector<ColumnId> theirs = {};  ///< By our id.
    std::vector<ColumnId> ours = {};    ///< By its id, where it is the first to want the atom.
  };

  std::vector<Listener> members_;
  std::vector<ColumnId> asked_;
  ColumnId columns_ = 0;
};

}  // namespace ensue
