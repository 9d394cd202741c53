// Gives each atom of a property a state of the model, and fills those states from the traces.
//
// The shape of `belief(ann, price(x, v + 1))` is that term with a hole for each variable and for
// what is computed from one. It decides which atoms of the traces cut the time line. Its state has
// the holes as its only arguments, so the checker never takes a term apart. If one hole has one
// number at a time, it can be the state's value: a million numeric atoms are then one column.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "check/check.hpp"
#include "legacy/fm/traces.hpp"

namespace ensue::legacy {

/// A term in which an unknown value is a hole.
struct Shape {
  Value term;
  bool has_part = false;  ///< It is `Part|Atom`, and sees only atoms of an agent's part.
};

/// A shape, in one run or (`none`) in all.
struct Mention {
  Shape shape;
  std::uint32_t run;
};

class AtomStates {
 public:
  /// Both must outlive it.
  AtomStates(Model& model, const LoadedTraces& traces);

  /// True or false, with an argument for each hole.
  StateId state(Shape shape);
  /// The same with the number in one hole as its value; nothing if two ever hold at once.
  std::optional<StateId> valued_state(Shape shape, std::size_t hole);
  /// Without arguments: true throughout those traces that have this `cwa` entry.
  StateId closing_state(const Term& pattern);

  /// The different `cwa` entries of all traces.
  const std::vector<Term>& closed() const { return closed_; }
  /// Whether no atom can have this shape, because a state sees `input(R)|A` only as its part.
  bool is_invisible(Shape shape) const;
  bool is_listed(const Mention& mention);
  bool is_ever_false(const Mention& mention);
  /// Whether an atom that was matched so far holds a number such as 4.0.
  bool has_whole_reals() const { return has_whole_reals_; }
  /// The names within the atoms of all traces, for suggestions.
  const std::vector<std::string>& names();

  /// From the earliest start to the latest end.
  std::pair<Time, Time> span() const { return span_; }
  /// Whether the run, or any (`none`), covers less than that.
  bool is_short(std::uint32_t run) const;
  Cuts cuts(const std::vector<Mention>& mentions);
  /// Call it only once the model has all its states.
  Trace trace(std::uint32_t run);

 private:
  using Matches = std::vector<const History::Atom*>;
  struct Source {
    Shape shape;
    std::size_t value_hole = SIZE_MAX;
    std::optional<Term> closing = {};
  };
  struct Stretch {
    TermId key;
    Tick from;
    Tick to;
    Value value;
  };

  bool has_part(Value atom) const;
  bool match(Value shape, Value atom, std::vector<Value>& holes) const;
  const Matches& matches(Shape shape, std::uint32_t run);
  std::vector<Stretch> stretches(const Source& source, std::uint32_t run);
  StateId add_state(Source source, std::size_t holes);
  void fill_truths(StateId state, std::uint32_t run, Trace& trace);
  void fill_values(StateId state, std::uint32_t run, Trace& trace);

  Model& model_;
  const LoadedTraces& traces_;
  Symbol bar_;
  std::pair<Time, Time> span_;
  std::vector<Term> closed_;
  std::vector<absl::flat_hash_map<Symbol, Matches>> by_functor_;
  std::map<std::tuple<TermId, bool, std::uint32_t>, Matches> matches_;
  std::map<std::tuple<TermId, bool, std::size_t>, std::optional<StateId>> states_;
  std::vector<Source> sources_;  ///< By state.
  std::set<std::string> state_names_;
  std::vector<std::string> names_;
  bool has_whole_reals_ = false;
};

}  // namespace ensue::legacy
