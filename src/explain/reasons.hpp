// The reasons of one atom at one time: what gave it its value, and what failed to give it another.
#pragma once

#include "explain/firings.hpp"
#include "explain/grounds.hpp"

namespace ensue::explain {

class Reasons {
 public:
  Reasons(Past& past, Firings& firings, const Sources& sources)
      : past_(past),
        world_(past.world()),
        model_(world_.model()),
        firings_(firings),
        sources_(sources) {}

  /// Words a firing, with its grounds under it.
  Answer fired(Firing firing, Tick now);
  /// For an atom that nothing sets at the time: its default, or what it keeps.
  Answer unset(const Goal& held, Tick now);
  /// For each clause that could have met the goal, why it did not. `fired` is left out.
  void add_misses(const Goal& goal, Tick now, const Clause* fired, Answers& reasons);

  /// `rule soak`, `definition`, `input`.
  std::string title_of(const Setter& setter) const;

 private:
  Answer heading(Answer::Kind kind, const Setter& setter);
  void note_bindings(const Clause& clause, Answer& answer, const std::string& lead_in);
  void note_formula(ExprId id, Answer& answer);
  void note_stretch(const Rule& rule, const Stretch& stretch, Answer& answer) const;
  std::string period_text(Tick from, Tick to) const;
  Answer missed_rule(const Setter& setter, const Goal& goal, Tick now);
  bool add_mistimed(const Setter& setter, const Stretch& stretch, Tick now, Answer& miss);
  void add_fruitless(const Setter& setter, const Stretch& stretch, Tick tick, Answer& miss);
  std::optional<Answer> missed_input(const Setter& setter, const Goal& goal, Tick now);

  Past& past_;
  World& world_;
  const Model& model_;
  Firings& firings_;
  const Sources& sources_;
};

}  // namespace ensue::explain
