// Turns changed atoms into seeds: the bindings of each clause that must be looked at again.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <unordered_map>
#include <vector>

#include "engine/world/world.hpp"
#include "plan/wakes.hpp"

namespace ensue {

/// The seeds that one clause has been given since it was last looked at.
class Seeds {
 public:
  Seeds(const Model& model, const Clause& clause) : model_(model), clause_(clause) { group_of({}); }

  /// Seeds that bind the same variables form a group. Group 0 has none, and so stands for all
  /// instances.
  std::uint32_t group_of(const VariableSet& variables);
  std::span<const VariableId> variables_of(std::uint32_t group) const {
    return groups_[group].variables;
  }
  bool is_pending() const { return is_pending_; }
  bool wants_all() const { return wants_all_; }

  void add_all() { is_pending_ = wants_all_ = true; }
  /// The world's present values of the group's variables.
  void add(std::uint32_t group, World& world);

  /// Null until it is first needed.
  const Join* join_for_all() const { return join_for_all_.get(); }

  /// Binds each distinct seed in turn and calls `look(group, seed, join)`.
  template <class Look>
  void drain(World& world, const Look& look) {
    if (wants_all_) look(0, {}, planned(join_for_all_, 0));
    for (const auto& [number, row] : pending_) {
      Group& group = groups_[number];
      if (!wants_all_) {
        const Values seed = group.seeds[row];
        for (std::size_t i = 0; i < seed.size(); ++i) world[group.variables[i]] = seed[i];
        look(number, seed, planned(group.join, number));
      }
      group.seeds.remove(row);
    }
    pending_.clear();
    is_pending_ = wants_all_ = false;
  }

  /// Whether looking at all instances costs less than finding out which a change concerns.
  bool is_cheap = false;

 private:
  struct Group {
    std::vector<VariableId> variables;
    Rows seeds;
    std::vector<Value> scratch;
    std::unique_ptr<Join> join = {};
  };

  Join& planned(std::unique_ptr<Join>& join, std::uint32_t group) const {
    if (!join) join = plan(group);
    return *join;
  }
  std::unique_ptr<Join> plan(std::uint32_t group) const;

  bool is_pending_ = false;
  bool wants_all_ = false;
  std::unique_ptr<Join> join_for_all_;
  std::vector<std::pair<std::uint32_t, RowId>> pending_;  ///< By group and row.
  std::vector<Group> groups_;
  const Model& model_;
  const Clause& clause_;
};

class Alarms {
 public:
  explicit Alarms(World& world);

  Seeds& seeds(Graph::VertexId clause) { return seeds_[clause - first_clause_]; }

  /// Gives the atom its new value, and seeds to all whom that concerns.
  void change(AtomId atom, Value value);
  void wake_all(Graph::VertexId clause) {
    note(clause);
    seeds(clause).add_all();
  }
  /// The clauses that went from no seeds to some. The caller empties the list.
  std::vector<Graph::VertexId>& woken() { return woken_; }

 private:
  using Inverse = std::unordered_multimap<Value, Value, ValueHash>;

  struct Alarm {
    Wake wake;
    std::uint32_t group;
    /// For `wake.inverted`, made on first use.
    std::unique_ptr<Inverse> inverse = {};
  };

  /// It repeats the reader, since that is often all that is needed, and in a large model the alarm
  /// itself is seldom in the cache.
  struct Entry {
    std::uint32_t alarm;
    Graph::VertexId reader;
  };

  /// Alarms with the same outline, by the hash of their constants and functors: a model with
  /// thousands of ground rules pays only for those that name the atom.
  struct Outline {
    Projection projection;
    absl::flat_hash_map<Hash, absl::InlinedVector<Entry, 2>, AlreadyHashed> alarms = {};
  };

  struct StateAlarms {
    std::vector<Alarm> alarms;
    std::vector<Outline> outlines;
    bool needs_old_value = false;
    /// Whether an atom always wakes the same readers, and wakes them whole. If so, they are kept
    /// by row once they are known.
    bool is_plain = true;
    std::vector<std::optional<std::vector<Graph::VertexId>>> readers;
  };

  void add(StateAlarms& state, Wake wake);
  void note(Graph::VertexId clause) {
    if (!seeds(clause).is_pending()) woken_.push_back(clause);
  }
  /// Calls `visit(alarm, reader)` for each alarm whose outline and constants the atom has.
  template <class Visit>
  void for_each_alarm(AtomId atom, const Visit& visit);
  const std::vector<Graph::VertexId>& readers_of(AtomId atom);
  void ring(AtomId atom, bool is_old);
  bool matches(const Wake& wake, AtomId atom, Value& image);
  void find_image(const Match& match, Value value, ExprId inverted, Value& image) const;
  void sow(Alarm& alarm);
  void sow_inverted(Alarm& alarm, Value image);

  World& world_;
  Graph::VertexId first_clause_;
  std::vector<Seeds> seeds_;
  std::vector<StateAlarms> states_;
  std::vector<Graph::VertexId> woken_;
};

}  // namespace ensue
