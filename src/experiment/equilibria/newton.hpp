// Finds a fixed point of a step map near a given situation. Newton's method does not care whether
// the point attracts, so it finds the unstable ones too.
#pragma once

#include "experiment/equilibria/step_map.hpp"
#include "experiment/linear.hpp"

namespace ensue::experiment {

/// How the step responds to small changes of the real atoms, each in units of its own size.
struct Slopes {
  /// Places in the situation. Atoms that only pass on inputs are left out.
  std::vector<std::size_t> atoms;
  Vector scales;
  /// Entry (i, j) is the response of atom i to atom j. Where the model has a corner, as in `clip`,
  /// those to an increase and to a decrease differ.
  Matrix above;
  Matrix below;

  Matrix mean() const;
};

/// The slopes of the change that a step makes.
Matrix less_identity(Matrix slopes);

class Newton {
 public:
  /// A smaller slope counts as none, as it may come from the rounding of a model's constants.
  static constexpr double noise = 1e-13;
  /// Where nothing pulls an atom back, a change of more than this is a drift that never ends.
  static constexpr double rounding = 1e-14;

  /// By atom, `units` has the size below which a value counts as small.
  Newton(StepMap& map, Vector units) : map_(map), units_(std::move(units)) {}

  std::optional<Situation> settle(Situation now);
  /// The model must not fail there. Throws an Error if there are too many real atoms.
  Slopes slopes_at(const Situation& now) { return slopes_at(now, *map_.precise_next(now)); }
  /// The largest difference in a real atom, beside its size. Infinite if any other atom differs.
  double distance(const Situation& a, const Situation& b) const;
  double scale_of(const Situation& now, std::size_t atom) const;

  /// By `factor` times the direction, which is in the units of the slopes.
  static Situation moved(Situation now, const Slopes& slopes, const Vector& direction,
                         double factor);

 private:
  Slopes slopes_at(const Situation& now, const Successor& next);
  std::optional<Vector> response(const Situation& now, const Successor& next, const Slopes& slopes,
                                 std::size_t column, double nudge);
  std::optional<Vector> correction(const Situation& now, const Slopes& slopes,
                                   const Solver& solver);
  bool advance(Situation& now, const Slopes& slopes, const Solver& solver, const Vector& step);

  StepMap& map_;
  Vector units_;
};

}  // namespace ensue::experiment
