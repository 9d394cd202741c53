// A World that can be taken to any time of a run up to the one in question.
//
// Nothing is kept during an ordinary run. Runs are repeatable, so the model is simply run again, on
// whichever engine suits it, and a window of changes is logged: only of the states that can bear on
// the question, and only as many as fit a budget. Going outside the window takes another run.
#pragma once

#include <absl/container/node_hash_map.h>

#include "engine/simulate.hpp"
#include "engine/world/timetable.hpp"
#include "explain/answer.hpp"

namespace ensue::explain {

/// An effect of a clause.
struct Setter {
  Graph::Vertex::Kind kind;
  const Clause* clause;
  const Effect* effect;

  const Rule& rule() const { return static_cast<const Rule&>(*clause); }
  const Setting& setting() const { return static_cast<const Setting&>(*clause); }
};

/// Thrown where another run is needed, and none is left.
struct OutOfSight {};

class Past {
 public:
  Past(const Plan& plan, RunOptions options, std::size_t most_changes);

  /// Says what the question is about, before anything is looked at.
  void focus(const std::vector<StateId>& states, Tick tick);

  World& world() { return world_; }
  const Timetable& timetable() const { return timetable_; }
  const Clock& clock() const { return timetable_.clock; }
  Time time(Tick tick) const { return {tick, clock().ticks_per_unit}; }
  /// From a cause to the end of its effect, under any rule that matters.
  Tick longest() const { return longest_; }
  const std::vector<Setter>& setters(StateId state) const { return setters_[state]; }

  /// Takes all that the clause reads to that time. Bindings stay as they are.
  void visit(const Clause& clause, Tick tick);
  const Relation& visit(StateId state, Tick tick);

  /// Whether a visit is cheap: it needs no other run, or just one, after which all is in sight.
  bool is_within_reach(Tick tick) const {
    return is_in_sight(std::max(tick, clock().start)) || (runs_left > 0 && fits_whole());
  }
  /// The longest period [first, second) in sight, around a time that was just visited, in which
  /// nothing changes for the clause.
  std::pair<Tick, Tick> moment(const Clause& clause, Tick tick);
  /// When the atom got what it holds at that time, if that is within reach.
  std::optional<Tick> last_change_nearby(StateId state, Values arguments, Tick tick);
  /// The same however long ago, or the start of the run.
  Tick last_change(StateId state, Values arguments, Tick tick);

  std::size_t runs_left = SIZE_MAX;
  /// Atoms that may be asked about soon. One run finds the last changes of many.
  std::vector<Lead> expected;

 private:
  class Logger;

  struct Log {
    /// It swaps places with the row's value, so it serves to go back as well as forth.
    struct Change {
      Value other;
      RowId row;
    };
    struct Instant {
      Tick tick;
      std::size_t first;  ///< Among the changes.
    };

    bool is_followed = false;
    std::vector<Change> changes = {};
    std::vector<Instant> instants = {};
    std::size_t passed = 0;  ///< How many instants the world has been through.

    std::size_t first_of(std::size_t instant) const {
      return instant < instants.size() ? instants[instant].first : changes.size();
    }
  };

  struct Needs {
    std::vector<StateId> states;  ///< Those that change. For a `prev`, only its memory.
    bool follows_steps = false;
  };

  bool is_in_sight(Tick tick) const { return from_ <= tick && tick <= to_; }
  bool fits_whole() const {
    return static_cast<double>(horizon_ - clock().start) * changes_per_tick_ <=
           static_cast<double>(most_changes_);
  }
  const Needs& needs_of(const Clause& clause);
  void bring_into_sight(Tick tick);
  void seek(StateId state, Tick tick);
  void run(Observer& observer);

  const Plan& plan_;
  RunOptions options_;
  std::size_t most_changes_;
  World world_;
  Timetable timetable_;
  std::vector<std::vector<Setter>> setters_;
  absl::node_hash_map<const Clause*, Needs> needs_;

  std::vector<Log> logs_;  ///< By state.
  Tick horizon_ = 0;       ///< The time in question.
  Tick longest_ = 0;
  double changes_per_tick_ = 0;  ///< A guess, and then what the last window had.
  double least_changes_per_tick_ = 0;
  Tick from_ = 0;  ///< The window, with both ends.
  Tick to_ = -1;
  std::vector<std::pair<Lead, Tick>> watched_;  ///< With their last changes.
};

}  // namespace ensue::explain
