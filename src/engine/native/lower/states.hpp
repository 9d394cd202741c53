// What the declared states hold in a step, given what rules and inputs claim.
#pragma once

#include <map>
#include <vector>

#include "engine/native/lower/blueprint.hpp"
#include "engine/native/lower/expressions.hpp"

namespace ensue::native {

/// Where `on` is set, the atom is to have this value.
struct Claim {
  NodeId on = no;
  NodeId value = nothing;
};

/// A slot is one unrolled atom, or all the atoms of a state that has a loop.
class States {
 public:
  /// `delays` has, by state, those of the rules that set it.
  States(Expressions& expressions, const std::vector<std::vector<std::size_t>>& delays,
         Blueprint& blueprint);

  /// Whether an input speaks in this step.
  NodeId is_active(const Input& input, const Clock& clock);
  /// A claim that takes no time. It must be made before `open`.
  void give(StateId state, std::size_t slot, Claim claim);
  /// Makes the cells of all declared states.
  void open(std::span<const Input* const> inputs, const Clock& clock);

  void claim(StateId state, std::size_t slot, std::size_t delay, Claim claim);
  /// Machine code stops at a step in which the flag is set anywhere. The error itself may be due
  /// only after a rule's delay; the event engine goes on until then.
  void fail(NodeId flag);
  /// Once all claims are in. Gives the kernel's fault flag.
  NodeId close();

 private:
  struct Delivery {
    Claim claimed;
    Claim lines;
  };
  struct Slot {
    std::map<std::size_t, Delivery> deliveries = {};  ///< By delay.
    /// Only one delay leads here, and no input after the first step. So its lines hold what the
    /// atoms do, and nothing lies between one step's result and the next step's use of it.
    bool is_direct = true;
    std::vector<Claim> given = {};
    std::uint32_t socket = nothing;
    /// If it is direct: what its atoms hold in the first step. Empty if no input speaks.
    LongVector<std::uint8_t> is_set = {};
    Words firsts = {};
  };

  /// Calls `visit(state, slot, position within that, value)`.
  template <class Visit>
  void for_each_atom(const Input& input, const Visit& visit);
  void open_direct(StateId state, std::size_t number);
  void open_merged(StateId state, std::size_t number);
  void add_input(const Input& input, Feed feed);
  NodeId is_active(const Feed& feed);
  Claim merged(Claim a, Claim b);
  Claim fallback_of(const State& state);
  Claim settled(Claim claim, Claim otherwise);
  void set_cell(StateId state, std::size_t number, Claim held);

  Expressions& expressions_;
  Algebra& algebra_;
  const Model& model_;
  Blueprint& blueprint_;
  std::vector<std::vector<Slot>> slots_;
  std::map<ScopeId, NodeId> faults_;
};

}  // namespace ensue::native
