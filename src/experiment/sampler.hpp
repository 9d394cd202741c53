// Reads a few atoms of a run at a few times, and lets the engine skip the rest.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "trace/observer.hpp"

namespace ensue::experiment {

/// The term that a column's name spells.
Value atom_named(const Model& model, const std::string& name, bool has_curves);
/// The state of which a term is an atom, or `none`.
StateId state_of(const Model& model, Value atom);
/// Whether a column of this name could be in the model's trace. With `has_curves`, as in an .lt
/// file, `price(t)` also stands for the number in whichever `price(t, _)` holds.
bool names_atom(const Model& model, const std::string& name, bool has_curves);
/// An Error for a name that is not one of those.
Diagnostic unknown_atom(const Model& model, const std::string& name, Span span = {});

class Sampler final : public Observer {
 public:
  /// The times rise. Without any, it reads the last step.
  Sampler(const Model& model, const std::vector<std::string>& atoms, std::span<const Time> times,
          bool has_curves);

  /// By time, and then by atom. Unknown at a time outside the run.
  const std::vector<Value>& samples() const { return samples_; }

  void begin(const Clock& clock) override;
  bool follows(StateId state) const override;
  ColumnId column(StateId state, Values arguments) override;
  Tick next_wanted(Tick now) const override;
  void set(ColumnId column, Value value) override;
  void clear() override;
  void hold(Tick from, Tick to) override;
  void finish() override {}

 private:
  struct Watched {
    Value atom;
    Value fallback;
    Value value = fallback;
    std::vector<Value> numbers = {};  ///< Of the atoms of its curve that hold.
  };
  struct Source {
    std::size_t watched;
    Value number;  ///< Unknown unless it is a point of a curve.
  };

  const Model& model_;
  std::span<const Time> times_;
  bool has_curves_;
  std::vector<Watched> watched_;
  std::vector<Source> sources_;
  absl::flat_hash_map<TermId, std::size_t> watched_of_;
  absl::flat_hash_map<TermId, ColumnId> source_of_;
  std::vector<Tick> ticks_;
  std::vector<Value> samples_;
};

}  // namespace ensue::experiment
