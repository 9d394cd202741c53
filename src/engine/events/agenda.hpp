// What is still to come, by exact time.
//
// A firing is the result of one stretch of one instance, or one interval of an input. Each of its
// events replaces all that it claims: the first starts it, later ones follow values that change,
// and the last ends it. A stretch that turns out too short closes its firing, which voids the
// events that are under way.
#pragma once

#include <map>
#include <vector>

#include "engine/events/claims.hpp"

namespace ensue {

struct FiringId {
  std::uint32_t slot = none;
  std::uint32_t generation = 0;
};

class Agenda {
 public:
  /// Only what falls in [from, end) is scheduled. The inputs must outlive the agenda.
  Agenda(World& world, Claims& claims, const std::vector<Input>& inputs, Tick from, Tick end);

  /// Of a rule, the values of its key variables name the instance in messages.
  FiringId open(const Clause& source, Values key);
  void close(FiringId firing) {
    ++generations_[firing.slot];
    free_slots_.push_back(firing.slot);
  }

  void schedule(Tick time, FiringId firing, std::span<const Assignment> claims);
  /// It stops the run at that time, unless the firing has been closed.
  void schedule_failure(Tick time, FiringId firing, Diagnostic failure);
  /// The input, if there is one, then has its next interval scheduled.
  void schedule_end(Tick time, FiringId firing, const Input* input = nullptr);

  Tick next_time() const {
    const Tick event = moments_.empty() ? never : moments_.begin()->first;
    return waiting_.empty() ? event : std::min(event, waiting_.back()->from);
  }
  /// Makes and withdraws the claims that are due, and returns how many events there were.
  /// Throws an Error for a conflict or a failed result.
  std::size_t advance(Tick now, const Clock& clock);

 private:
  struct Firing {
    const Clause* source = nullptr;
    Assignments claims;
  };

  /// The events of one time.
  struct Moment {
    struct Change {
      FiringId firing;
      std::size_t size;  ///< How many of the moment's claims, in turn, are its own.
    };
    struct End {
      FiringId firing;
      const Input* input;
    };

    std::vector<Change> changes;
    std::vector<Assignment> claims;
    std::vector<End> ends;
    std::vector<std::pair<FiringId, Diagnostic>> failures;
  };

  using Moments = std::map<Tick, Moment>;

  bool is_open(FiringId firing) const { return generations_[firing.slot] == firing.generation; }
  Moment& moment_at(Tick time) {
    return latest_ != moments_.end() && latest_->first == time ? latest_->second : add_moment(time);
  }
  Moment& add_moment(Tick time);
  /// Schedules the first of an input's intervals that has not ended by `now`.
  void add_input(const Input& input, Tick now);
  void withdraw(const Moment& moment, Tick now);
  void make_claims(const Moment& moment, Tick now, const Clock& clock);
  Diagnostic describe_conflict(const std::vector<AtomId>& atoms, Time when) const;

  World& world_;
  Claims& claims_;
  Tick end_;
  /// Inputs that have not begun, the earliest last. A table may hold a million of them.
  std::vector<const Input*> waiting_;
  // By slot. They lie apart, since many firings are only opened and closed, and long delays keep
  // more of them open than fit the cache.
  std::vector<std::uint32_t> generations_;
  std::vector<Firing> firings_;
  std::vector<Value> keys_;  ///< So many for each as the next says.
  std::size_t key_width_ = 0;
  std::vector<std::uint32_t> free_slots_;
  Moments moments_;
  Moments::iterator latest_ = moments_.end();  ///< Most events go where the last one went.
  std::vector<Moments::node_type> spares_;     ///< Kept so that a steady run allocates nothing.
};

}  // namespace ensue
