// What the rules make of a situation that has held for ever, with the inputs and `time` frozen. A
// situation that comes back unchanged is an equilibrium, whatever the delays.
#pragma once

#include <optional>
#include <vector>

#include "engine/world/timetable.hpp"
#include "experiment/equilibria/residues.hpp"

namespace ensue::experiment {

/// A canonical value for each atom that can change, in the order of StepMap::atoms.
using Situation = std::vector<Value>;

struct Successor {
  Situation situation;
  std::vector<double> residues;  ///< By atom: what is to be added to its value.

  /// How far an atom's precise value lies above a number.
  double above(std::size_t atom, double number) const {
    return (situation[atom].as_real() - number) + residues[atom];
  }
};

class StepMap {
 public:
  struct Atom {
    AtomId id;
    State::Role role;
    Type type;
    Value input = {};              ///< What an input holds it at, unless a rule says otherwise.
    bool is_driven = false;        ///< Whether a rule or a `prev` has set it in any step so far.
    const Rule* setter = nullptr;  ///< In the latest step.
  };

  /// Runs the model up to `time`, and freezes the inputs there. Throws an Error unless the model is
  /// in lockstep and gets that far.
  StepMap(const Plan& plan, std::uint64_t seed, Time time);

  const Model& model() const { return world_.model(); }
  /// Those of declared states and memories. Definitions follow from them.
  const std::vector<Atom>& atoms() const { return atoms_; }
  /// One step on from where the run is at that time.
  const Situation& start() const { return start_; }

  /// Nothing if the model fails there.
  std::optional<Successor> precise_next(const Situation& now);
  std::optional<Situation> next(const Situation& now);
  /// Throws an Error if random draws make a difference to the step from there.
  void refuse_chance(const Situation& now);

  std::string name_of(AtomId atom) const;
  /// The atoms of the definitions that can change, as they were in the latest step.
  std::vector<Assignment> definitions() const;

 private:
  struct Task {
    const Clause* clause;
    Join join;
  };

  void list_atoms();
  void hold_inputs(const Timetable& timetable, Tick now);
  void list_tasks();
  std::size_t place_of(AtomId atom) const { return places_[atom.state][atom.row]; }
  AtomId atom_given(const Effect& effect) const;
  bool define(Task& task);
  void remember(Task& task, Successor& next);
  bool fire(Task& task, const Rule& rule, Successor& next);

  World world_;
  Residues residues_{world_};
  std::int64_t step_ = 1;
  double time_;
  std::vector<Atom> atoms_;
  std::vector<AtomId> defined_;
  std::vector<std::vector<std::size_t>> places_;  ///< In `atoms_`, by state and row.
  std::vector<Task> definitions_;
  std::vector<Task> memories_;
  std::vector<Task> rules_;
  Situation start_;
  Tuple arguments_;
  std::vector<Assignment> changes_;
};

}  // namespace ensue::experiment
