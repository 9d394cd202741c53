// Matches what a stored trace names to the states that a model declares.
//
// A trace may split an atom in another place than the model does: `at(ann,home)` as a truth, where
// the model has `at(Agent): Place`, or the other way round. Such columns go by way of whole atoms,
// as everything in a .tr file does.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "stored/recording.hpp"
#include "trace/trace.hpp"

namespace ensue {

class StateChooser : public ColumnChooser {
 public:
  /// Both must outlive it.
  StateChooser(const Model& model, const std::vector<bool>& wanted);

  std::vector<std::string> names() const override;
  /// Throws an Error for each atom that may be read, but has no column.
  std::vector<std::optional<Reading>> choose(std::span<const ColumnHeading> headings,
                                             Span header) override;

  Trace trace_of(Recording recording) const;
  /// Throws an Error at `file` for each state that the history never speaks of.
  Trace trace_of(const legacy::History& history, Span file) const;

 private:
  /// A whole atom as the model sees it.
  struct Fact {
    StateId state;
    std::vector<Value> arguments;
    Value value;  ///< Unknown for a state that is true or false.
  };

  std::optional<StateId> state_named(Symbol name, std::size_t arity) const;
  std::optional<StateId> state_of(Value atom) const;
  std::optional<Fact> fact_of(Value atom) const;
  bool fits(StateId state, Values arguments) const;
  bool must_be_stored(StateId state) const;
  Diagnostic missing(StateId state, Span place, std::string message, std::string suggestion) const;
  std::optional<Reading> reading_for(const ColumnHeading& heading) const;
  void add_atoms(const legacy::History& history, Span file, Trace& trace) const;

  const Model& model_;
  const std::vector<bool>& wanted_;
  absl::flat_hash_map<std::pair<Symbol, std::size_t>, StateId> states_;  ///< The wanted ones.
};

}  // namespace ensue
