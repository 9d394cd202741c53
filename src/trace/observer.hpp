// How an engine reports a run: as values of atoms that change over time.
//
// The engine asks for an atom's column, sets it when it changes, and calls `hold` once all changes
// of an instant are in. An atom that was never set holds its fallback. Stretches in which the
// observer wants nothing are not reported at all, so what is not recorded costs nothing.
#pragma once

#include <cstdint>

#include "model/model.hpp"

namespace ensue {

using ColumnId = std::uint32_t;

class Observer {
 public:
  virtual ~Observer() = default;

  /// Called before anything else.
  virtual void begin(const Clock& clock) = 0;
  /// Whether any atom of the state is of interest.
  virtual bool follows(StateId state) const = 0;
  /// The same for the same atom; `none` if it is of no interest.
  virtual ColumnId column(StateId state, Values arguments) = 0;
  /// The engine is done with the column, so its id may be given to another atom. The atom holds its
  /// fallback, or a `clear` will come before the next `hold`. It keeps the memory flat in a run
  /// that makes a new atom at every step.
  virtual void forget(ColumnId /*column*/) {}
  /// The first time from `now` on whose values are wanted; `never` if there is none.
  virtual Tick next_wanted(Tick now) const = 0;

  /// The atom holds this from the next `hold` on; it may hold it already. A whole number may come
  /// as an integer or as a real. Unknown stands for no value too.
  virtual void set(ColumnId column, Value value) = 0;
  /// Sets every column to its fallback. An engine that skipped changes starts afresh this way.
  virtual void clear() = 0;
  /// The values as set hold over [from, to), which contains a wanted time. Calls come in order.
  virtual void hold(Tick from, Tick to) = 0;
  /// The run reached its end without an error.
  virtual void finish() = 0;
};

}  // namespace ensue
