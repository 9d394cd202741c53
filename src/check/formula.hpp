// A property as the checker runs it. Only the logic is rebuilt; all that gives a number or reads
// an atom stays an expression of the model.
//
// There is one quantifier, "there is", and one temporal operator for each direction. The others
// are their mirror images: `always P` is the mirror of `eventually` the mirror of P. So each search
// looks for a witness, and the witness of a mirrored search is a counterexample.
#pragma once

#include <optional>
#include <vector>

#include "check/dependence.hpp"
#include "check/signal.hpp"

namespace ensue::checking {

/// How a formula stands to the expression that it comes from.
struct Sense {
  bool is_negated = false;
  bool is_mirrored = false;

  /// Whether the formula is high where the expression is true.
  bool is_positive() const { return is_negated == is_mirrored; }
  /// Of the grade of the expression. Applied twice, it gives that back.
  Grade operator()(Grade grade) const {
    const bool is_truth = grade == Grade::yes || grade == Grade::no;
    return (is_truth ? !is_positive() : is_mirrored) ? mirror(grade) : grade;
  }
};

struct Formula;
using Formulas = std::vector<const Formula*>;

/// Where variables get the values that are worth trying.
struct Source {
  enum class Kind : std::uint8_t {
    axis,
    sort,
    range,     ///< `expr` is an `in_range`.
    equation,  ///< `expr` is the other side.
    atom,      ///< `expr` is the atom, which is looked up within `frames`.
    /// All that the `parts` give, their atoms at any time and in any run; and then one pending
    /// value, which stands for all others, since they may yet turn up after the end of the trace.
    anywhere,
  };

  Kind kind;
  std::vector<VariableId> variables;  ///< Only an atom binds several.
  ExprId expr = none;
  const Formula* leaf = nullptr;
  std::vector<ExprId> frames = {};
  std::vector<Source> parts = {};
  std::uint32_t number = 0;  ///< Of `anywhere`. Its pending value has this in the place of `where`.
  /// What gives the same variables where this cannot be read. The last is a sort or `anywhere`.
  std::vector<Source> spares = {};
};

/// By how much a comparison is passed, but for rounding: a sum of multiples of numbers, each either
/// of a level or from outside.
struct Margin {
  using Terms = std::vector<std::pair<ExprId, double>>;

  Terms own;
  Terms outside;
};

/// Says that a variable D stands only in one time, such as `T + D`. A search through D then covers
/// a window that slides with T, and need try only what is new in it.
struct Delay {
  ExprId time = none;
  VariableSet keys = {};  ///< What else the outcome at that time depends on.
};

/// One step of a search: it binds variables, and tests the conjuncts that are then complete.
///
/// An axis that is searched again and again, for each value of something outside, is `tabled`: the
/// places where its `local` conjuncts hold are listed once. A search then cuts the list down to the
/// `bounds`, and tries the other conjuncts at the few places where they have the best chance.
struct Level {
  /// An axis comes first. After it come the values that are read at that time.
  std::vector<Source> sources;
  std::vector<VariableId> variables = {};
  Scope scope = {};

  Formulas lower_bounds = {};  ///< Comparisons that hold from some place on,
  Formulas upper_bounds = {};  ///< and up to some place.
  Formulas gates = {};         ///< Local, and tested before the values are read.
  Formulas local = {};
  Formulas falling = {};  ///< These do best at the earliest place,
  Formulas rising = {};   ///< and these at the latest.
  Formulas others = {};

  /// If the source fails, the search can do no better than this, which needs none of its values.
  const Formula* without_values = nullptr;

  bool is_tabled = false;
  VariableSet keys = {};  ///< What the table depends on.
  /// The one other conjunct, or the term of a `min` or `max`, does best where this is highest or
  /// lowest.
  ExprId extreme = none;
  /// One of the others says that `joined`, of this level, equals `partner`, from outside.
  const Formula* join = nullptr;
  ExprId joined = none;
  ExprId partner = none;
  /// One of the others is `no` wherever all of these are negative.
  std::vector<Margin> margins = {};
  std::optional<Delay> delay = {};

  bool has_only_local() const { return falling.empty() && rising.empty() && others.empty(); }
};

struct Formula {
  enum class Kind : std::uint8_t {
    constant,
    leaf,     ///< The expression itself.
    at_most,  ///< `left <= right`: one half of an equation, a range or a limit on a size.
    all,
    any,
    mirror,
    frame,  ///< Its member at another time or in another run.
    exists,
    until,  ///< Its members are the goal, then what is kept, if anything.
    since,
  };

  Kind kind;
  ExprId expr = none;
  Sense sense = {};
  VariableSet free = {};
  Formulas members = {};  ///< Of `exists`: the conjuncts of its level.
  Grade grade = Grade::no;
  ExprId left = none;
  ExprId right = none;
  bool is_strict = false;  ///< Of `at_most`, as is the next.
  bool negates_left = false;
  /// Of a temporal operator, if it has one: a level along the current time, for its goal.
  const Level* level = nullptr;
  /// If what is kept is loose: the search for a time at which it is not kept.
  const Formula* breach = nullptr;
  /// Of an inequality: the sums with each of which it moves one way, so that estimates may do.
  std::vector<ExprId> sums = {};
  Scope scope = {};
  bool is_loose = false;  ///< Besides the current time, it depends on a loose variable.
};

inline const Formula& within_frames(const Formula& formula) {
  return formula.kind == Formula::Kind::frame ? within_frames(*formula.members[0]) : formula;
}

inline Formulas conjuncts_in(const Formula* formula) {
  return formula->kind == Formula::Kind::all ? formula->members : Formulas{formula};
}

// Whether it searches through the values of one atom.
inline bool takes_from_atom(const Formula& formula) {
  return formula.kind == Formula::Kind::exists &&
         formula.level->sources[0].kind == Source::Kind::atom;
}

}  // namespace ensue::checking
