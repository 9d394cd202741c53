// Works a clause backwards: which of its instances give an atom its value, and when they held.
#pragma once

#include <map>

#include "explain/answer.hpp"
#include "explain/past.hpp"

namespace ensue::explain {

/// A time [start, end) in which the condition of an instance held.
struct Stretch {
  Tuple bindings;  ///< Of the clause's variables.
  Tick start;
  Tick end = never;             ///< If it still held at the time in question.
  bool is_start_known = false;  ///< Otherwise it may have begun earlier.
  Tick delay = 0;
};

struct Firing {
  Setter setter;
  Stretch stretch;
  Tick source;                   ///< The time whose values the effect passes on.
  const Input* input = nullptr;  ///< Of a setting, unless its state is constant.
};

class Firings {
 public:
  explicit Firings(Past& past) : past_(past), world_(past.world()), model_(world_.model()) {}

  /// What gives the atom this value at this time, if anything does. Givens come before rules.
  std::optional<Firing> find(const Goal& goal, Tick now);
  std::optional<Firing> find(const Setter& setter, const Goal& goal, Tick now);

  /// Binds the variables that the goal settles, and no others. Null if the effect cannot match it.
  const VariableSet* aim(const Setter& setter, const Goal& goal);
  /// The bindings that agree with the goal and satisfy the condition at that time, in order.
  std::vector<Tuple> instances(const Setter& setter, const Goal& goal, Tick tick);
  /// Whether the effect names the goal's atom, under the present bindings.
  bool is_about(const Effect& effect, const Goal& goal);
  /// Of a rule: the latest stretch in sight that is about the goal's atom, fruitful or not.
  std::optional<Stretch> latest_stretch(const Setter& setter, const Goal& goal, Tick now);
  /// Looks for its start, as far back as is cheap.
  void trace_back(const Rule& rule, Stretch& stretch);
  /// Puts the world where the instance was at that time.
  void revisit(const Clause& clause, const Stretch& stretch, Tick tick);
  /// The time whose values an effect passes on at `now`.
  Tick source_of(const Rule& rule, const Stretch& stretch, Tick now) const;
  /// The time [first, second) in which a stretch has its effect, if it is long enough.
  std::pair<Tick, Tick> effect_of(const Rule& rule, const Stretch& stretch) const;
  bool is_too_brief(const Rule& rule, const Stretch& stretch, Tick now) const;

 private:
  struct Search {
    Matcher matcher;
    std::optional<Join> join = {};
  };

  Search* search_for(const Setter& setter, const Goal& goal);
  void bind(const Clause& clause, Values bindings);
  bool gives(const Effect& effect, const Goal& goal);
  std::optional<Firing> find_instant(const Setter& setter, const Goal& goal, Tick tick);
  std::optional<Firing> find_input(const Goal& goal, Tick now);
  std::optional<Firing> find_timed(const Setter& setter, const Goal& goal, Tick now);
  bool holds(const Rule& rule, const Stretch& stretch, Tick tick);
  void extend_back(const Rule& rule, Stretch& stretch, absl::FunctionRef<bool(Tick)> may_visit);
  Stretch stretch_around(const Rule& rule, Tuple bindings, Tick tick, Tick now);

  Past& past_;
  World& world_;
  const Model& model_;
  /// By effect, and by which of the goal's arguments and value are given.
  std::map<std::pair<const Effect*, std::vector<bool>>, Search> searches_;
};

/// An unknown value in the pattern matches any.
bool agrees(Values pattern, Values values);
/// The repeat of an input that is under way at that time, or else the latest before, or the first.
std::pair<Tick, Tick> interval_near(const Input& input, Tick tick);

}  // namespace ensue::explain
