// The instances of one rule whose antecedent holds now, and the firing rule that turns their
// stretches into events.
#pragma once

#include <vector>

#include "engine/events/agenda.hpp"
#include "engine/events/alarms.hpp"
#include "engine/world/errors.hpp"

namespace ensue {

/// The delay of the instance that is bound now, for a stretch that starts then.
Tick delay_of(World& world, const Clock& clock, const Rule& rule, Tick start);

class Stretches {
 public:
  /// What all rules share.
  struct Context {
    World& world;
    Claims& claims;
    Agenda& agenda;
    const Clock& clock;
    // Room to work in.
    std::vector<Assignment> results = {};
    Tuple arguments = {};
  };

  Stretches(Context& context, const Rule& rule, Seeds& seeds);

  /// Starts, updates and ends the stretches that agree with the rule's seeds. Returns how much work
  /// that was.
  std::size_t update(Tick now, FirstError& error);

  /// What `update` reads, by how many pointers lead there.
  enum class Layer : std::uint8_t { own, parts, steps, expressions, operands };
  void prefetch(Layer layer) const;

 private:
  struct Stretch {
    FiringId firing;
    Tick start = 0;
    Tick delay = 0;
    std::uint64_t seen = 0;
    std::uint32_t place = 0;  ///< In `live_`.
  };

  /// The instances by some of their variables, for a group of seeds that binds those.
  struct Index {
    std::uint32_t group;
    std::vector<std::uint32_t> columns = {};
    Buckets buckets = {};
  };

  void look(Join& join, Tick now, FirstError& error);
  void end_unseen(std::uint32_t group, Values seed, Tick now);
  void hold(Tick now);
  void add(RowId row);
  void remove(RowId row, Tick now);
  void begin(RowId row, Tick now);
  void follow(RowId row, Tick now, bool is_new);
  void fail(const Stretch& stretch, Value failure, Tick now);
  void end(const Stretch& stretch, Tick now);
  /// Made on first use.
  const Index& index_for(std::uint32_t group);
  void file(RowId row, Index& index);

  // Only what comes before `key_` is read for every firing, and so is worth fetching ahead.
  Context& context_;
  const Rule& rule_;
  Seeds& seeds_;
  Tick e_, f_, g_, h_;
  std::uint64_t round_ = 0;
  /// Whether the effects can change while the antecedent goes on holding.
  bool effects_vary_ = false;
  bool is_ground_ = false;         ///< Whether it has no variables at all.
  bool has_one_instance_ = false;  ///< If so, its row stays when it stops holding.
  /// By effect: the atom that it always sets, once that is known.
  absl::InlinedVector<AtomId, 2> fixed_atoms_;
  absl::InlinedVector<Stretch, 1> stretches_;
  absl::InlinedVector<RowId, 4> live_;

  std::vector<VariableId> key_;
  /// Variables whose change starts a new stretch. Under a pure delay that makes no difference.
  std::vector<VariableId> carried_;
  // By row, if the effects vary.
  std::vector<Tuple> carried_values_;
  std::vector<Assignments> scheduled_;
  std::vector<Index> indexes_;
  Rows rows_;
};

}  // namespace ensue
