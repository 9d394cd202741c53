// What is still to come, by exact time.
//
// A firing is the result of one stretch of one instance, or one interval of an input. Each of its
// events replaces all that it claims: the first starts it, later ones follow values that change,
// and the last ends it. A stretch that turns out too short closes its firing, which voids the
// events that are under way.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/events/claims.hpp"

namespace ensue {

struct FiringId {
  std::uint32_t slot = none;
  std::uint32_t generation = 0;
};

class Agenda {
 public:
  /// Nothing is scheduled from `end` on.
  Agenda(World& world, Claims& claims, Tick end) : world_(world), claims_(claims), end_(end) {}

  /// The world's present values of the variables name the instance in messages. Both the clause
  /// and the variables must outlive the agenda.
  FiringId open(const Clause& source, std::span<const VariableId> variables);
  void close(FiringId firing);

  /// The failure, if there is one, stops the run when the event comes.
  void schedule(Tick time, FiringId firing, const Assignments& claims,
                std::unique_ptr<Diagnostic> failure = {});
  /// The input, if there is one, then has its next interval scheduled.
  void schedule_end(Tick time, FiringId firing, const Input* input = nullptr);
  /// Schedules an input's intervals from `now` on, one at a time. It must outlive the agenda.
  void add_input(const Input& input, Tick now);

  Tick next_time() const { return times_.empty() ? never : times_.begin()->first; }
  /// Makes and withdraws the claims that are due, and returns how many events there were.
  /// Throws an Error for a conflict or a failed result.
  std::size_t advance(Tick now, const Clock& clock);

 private:
  struct Firing {
    const Clause* source = nullptr;
    std::span<const VariableId> variables;
    Tuple binding;
    Assignments claims;
    std::uint32_t generation = 0;
  };

  struct Event {
    FiringId firing;
    bool is_last = false;
    const Input* input = nullptr;
    Assignments claims = {};
    std::unique_ptr<Diagnostic> failure = {};
  };

  using Times = std::map<Tick, std::vector<Event>>;

  bool is_open(FiringId firing) const {
    return firing.slot != none && firings_[firing.slot].generation == firing.generation;
  }
  std::vector<Event>& events_at(Tick time);
  void withdraw(Firing& firing);
  Diagnostic describe_conflict(const std::vector<AtomId>& atoms, const std::string& when) const;

  World& world_;
  Claims& claims_;
  Tick end_;
  std::vector<Firing> firings_;
  std::vector<std::uint32_t> free_slots_;
  Times times_;
  Times::iterator latest_ = times_.end();  ///< Most events go where the last one went.
  Times::node_type spare_;                 ///< Kept so that a steady run allocates nothing.
};

}  // namespace ensue
