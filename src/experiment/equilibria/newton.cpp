#include "experiment/equilibria/newton.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ensue::experiment {
namespace {

/// Dense matrices take time in the cube of this.
constexpr std::size_t most_real_atoms = 1'000;
constexpr int most_iterations = 100;
/// So small that a curve is straight to the last digit of its slope.
constexpr double usual_nudge = 1e-9;

// Drops atoms that respond to nothing, then those that respond only to such atoms, and so on.
void drop_sources(Slopes& slopes) {
  const std::size_t size = slopes.atoms.size();
  const auto responds = [&](std::size_t row, std::size_t column) {
    return slopes.above(row, column) != 0 || slopes.below(row, column) != 0;
  };
  std::vector<std::size_t> causes(size);
  std::vector<std::size_t> dropped;
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t column = 0; column < size; ++column) causes[row] += responds(row, column);
    if (causes[row] == 0) dropped.push_back(row);
  }
  for (std::size_t i = 0; i < dropped.size(); ++i) {
    for (std::size_t row = 0; row < size; ++row) {
      if (responds(row, dropped[i]) && --causes[row] == 0) dropped.push_back(row);
    }
  }
  Slopes core;
  std::vector<std::size_t> kept;
  for (std::size_t row = 0; row < size; ++row) {
    if (causes[row] == 0) continue;
    kept.push_back(row);
    core.atoms.push_back(slopes.atoms[row]);
    core.scales.push_back(slopes.scales[row]);
  }
  core.above = slopes.above.part(kept);
  core.below = slopes.below.part(kept);
  slopes = std::move(core);
}

// Truths, names and whatever only passes on an input are simply taken from the next step.
bool take_the_rest(Situation& now, Situation next, const Slopes& slopes) {
  for (const std::size_t atom : slopes.atoms) next[atom] = now[atom];
  now.swap(next);
  return now != next;
}

}  // namespace

Matrix Slopes::mean() const {
  Matrix result(atoms.size());
  for (std::size_t column = 0; column < atoms.size(); ++column) {
    for (std::size_t row = 0; row < atoms.size(); ++row) {
      result(row, column) = (above(row, column) + below(row, column)) / 2;
    }
  }
  return result;
}

Matrix less_identity(Matrix slopes) {
  for (std::size_t i = 0; i < slopes.size(); ++i) slopes(i, i) -= 1;
  return slopes;
}

double Newton::scale_of(const Situation& now, std::size_t atom) const {
  return std::max(units_[atom], std::abs(now[atom].as_real()));
}

double Newton::distance(const Situation& a, const Situation& b) const {
  double most = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] == b[i]) continue;
    if (map_.atoms()[i].type != Type::real || !a[i].is_number() || !b[i].is_number()) {
      return INFINITY;
    }
    most = std::max(most, std::abs(a[i].as_real() - b[i].as_real()) / scale_of(a, i));
  }
  return most;
}

Situation Newton::moved(Situation now, const Slopes& slopes, const Vector& direction,
                        double factor) {
  for (std::size_t i = 0; i < direction.size(); ++i) {
    Value& value = now[slopes.atoms[i]];
    value = canonical(Value::real(value.as_real() + (factor * direction[i] * slopes.scales[i])));
  }
  return now;
}

std::optional<Vector> Newton::response(const Situation& now, const Successor& next,
                                       const Slopes& slopes, std::size_t column, double nudge) {
  const std::size_t cause = slopes.atoms[column];
  Situation nudged = now;
  nudged[cause] = canonical(Value::real(now[cause].as_real() + (nudge * slopes.scales[column])));
  const double taken = (nudged[cause].as_real() - now[cause].as_real()) / slopes.scales[column];
  const std::optional<Successor> after = map_.precise_next(nudged);
  if (!after) return std::nullopt;
  Vector result(slopes.atoms.size());
  for (std::size_t row = 0; row < result.size(); ++row) {
    const std::size_t atom = slopes.atoms[row];
    const double gain = after->above(atom, next.situation[atom].as_real()) - next.residues[atom];
    result[row] = gain / slopes.scales[row] / taken;
    if (!after->situation[atom].is_number() || !std::isfinite(result[row])) return std::nullopt;
  }
  return result;
}

Slopes Newton::slopes_at(const Situation& now, const Successor& next) {
  Slopes slopes;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const StepMap::Atom& atom = map_.atoms()[i];
    if (atom.type != Type::real || !atom.is_driven) continue;
    if (!now[i].is_number() || !next.situation[i].is_number()) continue;
    slopes.atoms.push_back(i);
    slopes.scales.push_back(scale_of(now, i));
  }
  const std::size_t size = slopes.atoms.size();
  if (size > most_real_atoms) {
    throw Error({}, fmt::format("the rules set {} real atoms, and equilibria are limited to {}",
                                size, most_real_atoms));
  }
  slopes.above = slopes.below = Matrix(size);
  for (std::size_t column = 0; column < size; ++column) {
    std::optional<Vector> above = response(now, next, slopes, column, usual_nudge);
    std::optional<Vector> below = response(now, next, slopes, column, -usual_nudge);
    // At the edge of where the model is defined, one side stands for both.
    if (!above) above = below;
    if (!below) below = above;
    for (std::size_t row = 0; above && row < size; ++row) {
      slopes.above(row, column) = (*above)[row];
      slopes.below(row, column) = (*below)[row];
    }
  }
  drop_sources(slopes);
  return slopes;
}

std::optional<Vector> Newton::correction(const Situation& now, const Slopes& slopes,
                                         const Solver& solver) {
  const std::optional<Successor> next = map_.precise_next(now);
  if (!next) return std::nullopt;
  Vector change(slopes.atoms.size());
  for (std::size_t i = 0; i < change.size(); ++i) {
    const std::size_t atom = slopes.atoms[i];
    change[i] = -next->above(atom, now[atom].as_real()) / slopes.scales[i];
    if (!next->situation[atom].is_number() || !std::isfinite(change[i])) return std::nullopt;
  }
  return solver.solve(change);
}

// Progress is judged by the correction that is left, and not by the change in one step, which is
// small in a slow atom however far that has to go.
bool Newton::advance(Situation& now, const Slopes& slopes, const Solver& solver,
                     const Vector& step) {
  for (int halvings = 0; halvings < 14; ++halvings) {
    const double part = std::ldexp(1.0, -halvings);
    Situation tried = moved(now, slopes, step, part);
    const std::optional<Vector> left = correction(tried, slopes, solver);
    if (!left || largest(*left) > (1 - (part / 4)) * largest(step)) continue;
    now = std::move(tried);
    return true;
  }
  return false;
}

std::optional<Situation> Newton::settle(Situation now) {
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const std::optional<Successor> next = map_.precise_next(now);
    if (!next) break;
    const Slopes slopes = slopes_at(now, *next);
    if (take_the_rest(now, next->situation, slopes)) continue;
    if (slopes.atoms.empty()) return now;
    const Solver solver(less_identity(slopes.mean()), noise);
    const std::optional<Vector> step = correction(now, slopes, solver);
    if (!step) break;
    const double change = distance(now, next->situation);
    // A change that nothing pulls back is beyond correction, and what is left of the step is noise.
    if (solver.nullity() > 0 && largest(*step) < 1e-6 * change) break;
    if (largest(*step) > 1e-15 && advance(now, slopes, solver, *step)) continue;
    // No step helps any more, either because of rounding or because there is no root here.
    const bool is_still =
        change <= rounding || (solver.nullity() == 0 && largest(*step) <= rounding);
    if (is_still && largest(*step) < 1e-3) return now;
    break;
  }
  return std::nullopt;
}

}  // namespace ensue::experiment
