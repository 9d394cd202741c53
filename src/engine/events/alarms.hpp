// Turns changed atoms into seeds: the bindings of each clause that must be looked at again.
#pragma once

#include <unordered_map>
#include <vector>

#include "engine/world/world.hpp"
#include "plan/wakes.hpp"

namespace ensue {

/// The seeds that one clause has been given since it was last looked at.
class Seeds {
 public:
  /// Seeds that bind the same variables.
  struct Group {
    std::vector<VariableId> variables;
    Rows pending;
    std::vector<RowId> rows = {};
    std::optional<Join> join = {};
  };

  Seeds(const Model& model, const Clause& clause) : model_(model), clause_(clause) { group_of({}); }

  /// Group 0 has no variables, and so stands for all instances.
  std::uint32_t group_of(const VariableSet& variables);
  const std::vector<Group>& groups() const { return groups_; }
  bool is_pending() const { return is_pending_; }
  bool wants_all() const { return wants_all_; }

  void add_all() { is_pending_ = wants_all_ = true; }
  /// The world's present values of the group's variables.
  void add(std::uint32_t group, World& world);

  /// Binds each distinct seed in turn and calls `look(group, seed, join)`.
  void drain(World& world, absl::FunctionRef<void(std::uint32_t, Values, Join&)> look);

 private:
  Join& join_of(Group& group);

  const Model& model_;
  const Clause& clause_;
  std::vector<Group> groups_;
  bool is_pending_ = false;
  bool wants_all_ = false;
};

class Alarms {
 public:
  explicit Alarms(World& world);

  Seeds& seeds(Graph::VertexId clause) { return seeds_[clause - world_.model().states.size()]; }

  /// Gives the atom its new value, and seeds to all whom that concerns.
  void change(AtomId atom, Value value);
  void wake_all(Graph::VertexId clause) {
    note(clause);
    seeds(clause).add_all();
  }
  /// The clauses that went from no seeds to some. The caller empties the list.
  std::vector<Graph::VertexId>& woken() { return woken_; }

 private:
  struct Alarm {
    Wake wake;
    std::uint32_t group;
    /// For `wake.inverted`, made on first use.
    std::optional<std::unordered_multimap<Value, Value, ValueHash>> inverse = {};
  };

  /// Alarms with the same outline, by the hash of their constants: a model with thousands of
  /// ground rules pays only for those that name the atom.
  struct Outline {
    Projection projection;
    absl::flat_hash_map<Hash, std::vector<std::uint32_t>, AlreadyHashed> alarms = {};
  };

  struct StateAlarms {
    std::vector<Alarm> alarms;
    std::vector<Outline> outlines;
    /// Readers that any change wakes whole, so that there is nothing to match.
    std::vector<Graph::VertexId> always;
    bool needs_old_value = false;
  };

  void add(StateAlarms& state, Wake wake);
  void note(Graph::VertexId clause) {
    if (!seeds(clause).is_pending()) woken_.push_back(clause);
  }
  void ring(AtomId atom, bool is_old);
  bool match(const Match& match, Value value, Value& inverted, const Wake& wake);
  void sow(Alarm& alarm);
  void sow_inverted(Alarm& alarm, Value image);

  World& world_;
  std::vector<Seeds> seeds_;
  std::vector<StateAlarms> states_;
  std::vector<Graph::VertexId> woken_;
};

}  // namespace ensue
