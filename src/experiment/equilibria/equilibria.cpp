#include "experiment/equilibria/equilibria.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/world/draws.hpp"

namespace ensue::experiment {
namespace {

/// Two points are one if they are this near, beside their size.
constexpr double sameness = 1e-7;
/// The same for a multiple root, which rounding blurs.
constexpr double blur = 1e-3;
/// How far to go in search of a neighbour in a continuum.
constexpr double stride = 1e-2;
/// A slope this small may be that of a continuum.
constexpr double flatness = 10 * Newton::noise;
/// Beyond this, a run is taken to diverge: soon a step's change would be lost in rounding.
constexpr double horizon = 1e9;

struct Point {
  Situation situation;
  bool is_blurred = false;
  std::size_t dimension = 0;
  Situation neighbour = situation;  ///< Another point of its continuum.
  Judgement judgement = {};
};

class Exploration {
 public:
  Exploration(const Plan& plan, const SearchOptions& options)
      : options_(options), map_(plan, options.seed, options.time), sizes_(map_.start().size()) {}

  Equilibria run() {
    const std::vector<Situation> path = follow_own_start();
    Vector units = sizes_;
    for (double& unit : units) unit = unit > 0 ? std::min(unit, 1.0) : 1;
    for (double& size : sizes_) size = size > 0 ? size : 1;
    newton_.emplace(map_, std::move(units));

    const std::size_t count = std::ranges::count(map_.atoms(), true, &StepMap::Atom::is_driven);
    const std::size_t usual = std::clamp<std::size_t>(200'000 / ((count * count) + 1), 8, 200);
    std::size_t starts = options_.starts > 0 ? options_.starts : usual;
    for (std::size_t i = 0; i < starts; ++i) {
      options_.progress(static_cast<double>(i) / static_cast<double>(starts));
      const Situation start = i < path.size() ? path[i] : invented_start(i - path.size());
      const std::size_t known = points_.size();
      if (const std::optional<Situation> point = newton_->settle(start)) consider(*point);
      // A late find suggests that there are more.
      const bool is_late_find =
          2 * i >= starts && points_.size() > known && points_.back().dimension == 0;
      if (is_late_find && options_.starts == 0 && starts < 8 * usual) starts *= 2;
    }
    drop_ends_of_continua();
    return report(starts);
  }

 private:
  bool is_real(const Situation& situation, std::size_t atom) const {
    return map_.atoms()[atom].type == Type::real && situation[atom].is_number();
  }

  // Returns a few situations on the way, the latest first.
  std::vector<Situation> follow_own_start() {
    std::vector<Situation> path{map_.start()};
    Situation now = map_.start();
    map_.refuse_chance(now);
    const auto note_sizes = [&](double limit) {
      for (std::size_t i = 0; i < now.size(); ++i) {
        if (is_real(now, i) && std::abs(now[i].as_real()) > limit) return false;
      }
      for (std::size_t i = 0; i < now.size(); ++i) {
        if (is_real(now, i)) sizes_[i] = std::max(sizes_[i], std::abs(now[i].as_real()));
      }
      return true;
    };
    note_sizes(INFINITY);
    const double limit = horizon * std::max(1.0, largest(sizes_));
    for (int step = 1; step <= 2000; ++step) {
      std::optional<Situation> next = map_.next(now);
      if (!next) break;
      now = std::move(*next);
      if (!note_sizes(limit)) break;
      if (step != 20 && step != 2000) continue;
      map_.refuse_chance(now);
      path.insert(path.begin(), now);
    }
    filled_ = path.front();
    return path;
  }

  Situation between(Situation from, const Situation& to, double share) const {
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (!is_real(from, i) || !is_real(to, i) || from[i] == to[i]) continue;
      from[i] = canonical(Value::real(std::lerp(from[i].as_real(), to[i].as_real(), share)));
    }
    return from;
  }

  double change_at(const Situation& situation) {
    const std::optional<Situation> next = map_.next(situation);
    return next ? newton_->distance(situation, *next) : INFINITY;
  }

  double draw() { return draw_uniform(0, 0, draws_++); }

  // Zero first; then boxes of many sizes, and points between known equilibria, where an unstable
  // one often parts two stable ones.
  Situation invented_start(std::size_t number) {
    Situation start = filled_;
    const auto any_known = [&] {
      return points_[static_cast<std::size_t>(draw() * static_cast<double>(points_.size()))];
    };
    if (number % 4 == 3 && points_.size() > 1) {
      start = any_known().situation;
      const Situation other = any_known().situation;
      if (number % 8 == 3) return between(start, other, draw());
      // Parts of a model that hardly touch each other rest in every combination.
      const Situation middle = between(start, other, 0.5);
      for (std::size_t i = 0; i < start.size(); ++i) {
        const double choice = draw();
        if (choice < 0.6) start[i] = (choice < 0.4 ? other : middle)[i];
      }
      return start;
    }
    constexpr std::array reaches{1.0, 1.0, 2.0, 0.1, 10.0, 1.0, 1000.0};
    double reach = number == 0 ? 0 : reaches[number % reaches.size()];
    // Now and then as large as a population.
    if (number % 16 == 13) reach = std::pow(10.0, 4 + (number / 16 % 8));
    const bool has_own_sizes = draw() < 0.5;
    const double lowest = draw() < 0.6 ? 0 : -1;
    // Atoms that hand a value on are near each other at rest.
    const std::optional<double> common = draw() < 0.3 ? std::optional(draw()) : std::nullopt;
    for (std::size_t i = 0; i < start.size(); ++i) {
      const StepMap::Atom& atom = map_.atoms()[i];
      if (!atom.is_driven) continue;
      const Sort& values = map_.model().sorts[map_.model().states[atom.id.state].values];
      const double size = reach * (has_own_sizes ? sizes_[i] : 1);
      if (atom.type == Type::real) {
        start[i] = canonical(Value::real(size * std::lerp(lowest, 1.0, common.value_or(draw()))));
      } else if (atom.type == Type::truth) {
        start[i] = Value::truth(draw() < 0.5);
      } else if (values.is_finite() && values.size > 0) {
        start[i] = values[static_cast<std::size_t>(draw() * static_cast<double>(values.size))];
      }
    }
    return start;
  }

  // Zero is a common equilibrium, and Newton's method only ever gets near it.
  Situation with_zeros(const Situation& situation, double near) {
    Situation rounded = situation;
    for (std::size_t i = 0; i < rounded.size(); ++i) {
      if (is_real(rounded, i) &&
          std::abs(rounded[i].as_real()) < near * newton_->scale_of(rounded, i)) {
        rounded[i] = Value::integer(0);
      }
    }
    if (rounded == situation || change_at(rounded) < Newton::rounding) return rounded;
    // A truth may hang on the sign of what was rounded away.
    const std::optional<Situation> settled = newton_->settle(rounded);
    const bool only_truths_moved = settled && between(*settled, rounded, 1) == *settled;
    return only_truths_moved ? *settled : situation;
  }

  // A flat direction is a continuum only if there are equilibria some way along it.
  void look_along(Point& point, const Slopes& slopes, const Matrix& side) {
    const Solver solver(less_identity(side), flatness);
    if (point.dimension > 0 || solver.nullity() == 0) return;
    point.is_blurred = true;
    const Vector direction = solver.null_direction();
    for (const double way : {stride, -stride}) {
      const auto other = newton_->settle(Newton::moved(point.situation, slopes, direction, way));
      const double gone = other ? newton_->distance(point.situation, *other) : 0;
      if (gone < stride / 2 || gone > stride * 2) continue;
      point.dimension = solver.nullity();
      point.neighbour = *other;
      return;
    }
  }

  bool varies(const Point& point, std::size_t atom) const {
    return is_real(point.situation, atom) &&
           std::abs(point.situation[atom].as_real() - point.neighbour[atom].as_real()) >
               sameness * newton_->scale_of(point.situation, atom);
  }

  // Whether it agrees with a known point in all that stays the same along that point's continuum.
  bool lies_on(const Point& known, Situation situation) const {
    for (std::size_t i = 0; i < situation.size(); ++i) {
      if (varies(known, i)) situation[i] = known.situation[i];
    }
    return newton_->distance(known.situation, situation) < (known.is_blurred ? blur : sameness);
  }

  // Far out, a drift that only ever slows, as in x + exp(-x), is lost in rounding. A true continuum
  // ends with a change that soon grows; this one has no such end on the way back to the start.
  bool is_lost_drift(const Point& point) {
    Situation resting = point.situation;
    Situation moving = resting;
    for (std::size_t i = 0; i < moving.size(); ++i) {
      if (varies(point, i)) moving[i] = filled_[i];
    }
    const Situation start = moving;
    if (change_at(start) <= 10 * Newton::rounding) return false;
    for (int halvings = 0; halvings < 50; ++halvings) {
      const Situation middle = between(resting, moving, 0.5);
      (change_at(middle) <= Newton::rounding ? resting : moving) = middle;
    }
    const double share = std::min(stride / newton_->distance(resting, start), 1.0);
    return change_at(between(resting, start, share)) < 10 * Newton::rounding;
  }

  // At a corner of the rules, slopes do not show that a point is where a continuum ends.
  void drop_ends_of_continua() {
    const std::vector<Point> all = points_;
    std::erase_if(points_, [&](const Point& point) {
      const auto reaches_it = [&](const Point& other) {
        const double way = newton_->distance(point.situation, other.situation);
        if (other.dimension == 0 || !std::isfinite(way)) return false;
        if (way < sameness) return true;
        const auto near = newton_->settle(between(point.situation, other.situation, blur / way));
        const double gone = near ? newton_->distance(point.situation, *near) : 0;
        return gone > blur / 2 && gone < blur * 2;
      };
      return point.dimension == 0 && std::ranges::any_of(all, reaches_it);
    });
  }

  // From a start that no rule covers, a value may be lost for good. That is no resting place.
  bool has_lost_a_value(const Situation& situation) const {
    for (std::size_t i = 0; i < situation.size(); ++i) {
      if (is_real(filled_, i) && !is_real(situation, i)) return true;
    }
    return false;
  }

  void consider(const Situation& found) {
    const auto is_known = [&](const Point& known) {
      return known.dimension == 0 && lies_on(known, found);
    };
    if (has_lost_a_value(found) || std::ranges::any_of(points_, is_known)) return;
    Point point{with_zeros(found, 1e-12)};
    const Slopes slopes = newton_->slopes_at(point.situation);
    if (!slopes.atoms.empty()) {
      for (const Matrix& side : {slopes.mean(), slopes.above, slopes.below}) {
        look_along(point, slopes, side);
      }
    }
    if (point.dimension > 0 && is_lost_drift(point)) return;
    if (point.is_blurred && point.dimension == 0) {
      point.neighbour = point.situation = with_zeros(point.situation, blur);
    }
    map_.refuse_chance(point.situation);
    const Slopes there = point.is_blurred ? newton_->slopes_at(point.situation) : slopes;
    map_.next(point.situation);
    point.judgement = judge_stability(map_, there, point.dimension);
    const auto covers = [&](const Point& known) {
      return known.dimension >= point.dimension && lies_on(known, point.situation) &&
             lies_on(known, point.neighbour) &&
             known.judgement.stability == point.judgement.stability;
    };
    if (std::ranges::none_of(points_, covers)) points_.push_back(std::move(point));
  }

  Equilibrium described(const Point& point) {
    Equilibrium equilibrium{{}, point.dimension, point.judgement};
    for (std::size_t i = 0; i < map_.atoms().size(); ++i) {
      const StepMap::Atom& atom = map_.atoms()[i];
      if (!atom.is_driven || atom.role == State::Role::memory) continue;
      equilibrium.readings.push_back({map_.name_of(atom.id), point.situation[i], varies(point, i)});
    }
    map_.next(point.neighbour);
    const std::vector<Assignment> beside = map_.definitions();
    map_.next(point.situation);
    const std::vector<Assignment> here = map_.definitions();
    for (std::size_t i = 0; i < here.size(); ++i) {
      const double value = here[i].value.as_real();
      const bool moves = here[i].value.is_number() && std::abs(value - beside[i].value.as_real()) >
                                                          sameness * std::max(1.0, std::abs(value));
      equilibrium.readings.push_back({map_.name_of(here[i].atom), here[i].value, moves});
    }
    return equilibrium;
  }

  Equilibria report(std::size_t starts) {
    Equilibria result{{}, {}, starts};
    for (std::size_t i = 0; i < map_.atoms().size(); ++i) {
      const StepMap::Atom& atom = map_.atoms()[i];
      if (atom.is_driven || !filled_[i].is_definite()) continue;
      result.inputs.push_back({map_.name_of(atom.id), filled_[i]});
    }
    const auto numbers_of = [](const Point& point) {
      Vector numbers;
      for (const Value value : point.situation) numbers.push_back(value.as_real());
      return std::pair(point.judgement.stability, numbers);
    };
    std::ranges::stable_sort(points_, std::less(), numbers_of);
    for (const Point& point : points_) result.found.push_back(described(point));
    return result;
  }

  const SearchOptions& options_;
  StepMap map_;
  Vector sizes_;      ///< By atom: the largest that it gets from the model's own start.
  Situation filled_;  ///< Late enough on that way for the inputs to have been passed on.
  std::optional<Newton> newton_;
  std::uint64_t draws_ = 0;
  std::vector<Point> points_;
};

}  // namespace

Equilibria find_equilibria(const Plan& plan, const SearchOptions& options) {
  return Exploration(plan, options).run();
}

}  // namespace ensue::experiment
