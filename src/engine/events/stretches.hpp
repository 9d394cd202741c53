// The instances of one rule whose antecedent holds now, and the firing rule that turns their
// stretches into events.
#pragma once

#include <vector>

#include "engine/events/agenda.hpp"
#include "engine/events/alarms.hpp"
#include "engine/world/errors.hpp"

namespace ensue {

class Stretches {
 public:
  struct Context {
    World& world;
    Claims& claims;
    Agenda& agenda;
    const Clock& clock;
  };

  Stretches(const Context& context, const Rule& rule, const Seeds& seeds);

  /// Starts, updates and ends the stretches that agree with a seed, which is bound already.
  void look(std::uint32_t group, Values seed, Join& join, Tick now, FirstError& error);

 private:
  struct Stretch {
    FiringId firing;
    Tick start = 0;
    Tick delay = 0;
    std::uint64_t seen = 0;
    std::uint32_t place = 0;  ///< In `live_`.
    bool has_failed = false;
    Tuple carried;
    Assignments claims;  ///< The latest that were scheduled.
  };

  /// The instances by the variables of one group of seeds, unless those are the whole key.
  struct Index {
    std::vector<std::uint32_t> columns;
    Buckets buckets = {};
  };

  void hold(Tick now);
  RowId add(Values key);
  void remove(RowId row, Tick now);
  void begin(Stretch& stretch, Tick now);
  void follow(Stretch& stretch, Tick now, bool is_new);
  void end(const Stretch& stretch, Tick now);
  Hash hash_in(const Index& index, RowId row) const;
  bool is_partial(const Index& index) const {
    return !index.columns.empty() && index.columns.size() < key_.size();
  }

  Context context_;
  const Rule& rule_;
  std::vector<VariableId> key_;
  /// Variables whose change starts a new stretch. Under a pure delay that makes no difference.
  std::vector<VariableId> carried_;
  Tick e_, f_, g_, h_;
  /// Whether the effects can change while the antecedent goes on holding.
  bool effects_vary_;
  Rows rows_;
  std::vector<Stretch> stretches_;
  std::vector<RowId> live_;
  std::vector<Index> indexes_;
  std::uint64_t round_ = 0;
  Assignments scratch_;
  Tuple arguments_;
};

}  // namespace ensue
