// The checked model: every name is a small integer, and nothing is left of the syntax but spans.
// Front ends build it; everything after them only reads it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "model/expr.hpp"
#include "model/loaded_rows.hpp"
#include "model/pattern.hpp"
#include "model/time.hpp"

namespace ensue {

struct Parameter {
  std::string name;
  std::string description;
  Value value;
  Value lowest = {};  ///< Unknown without `within`.
  Value highest = {};
  Span span = {};
};

/// Each statement, and each quantifier, has variables of its own.
struct Variable {
  /// In a property, a variable may range over time. Its sort is then `numbers` for steps, and
  /// otherwise `integers`.
  enum class Over : std::uint8_t {
    sort,
    steps,        ///< `T in time`: the time at which each step starts.
    intervals,    ///< The numbers of the intervals of an .fm property.
    whole_times,  ///< The whole clock times within those intervals.
  };

  std::string name;
  SortId sort = Sorts::anything;  ///< What all of its positions allow.
  Span span = {};
  Over over = Over::sort;
};

struct State {
  enum class Role : std::uint8_t {
    declared,  ///< Set by rules and settings.
    defined,   ///< Computed by definitions, at the same instant as what they read.
    memory,    ///< Hidden. It holds what its definition gave one step ago, even a failure.
  };

  Symbol name = 0;
  Role role = Role::declared;
  std::vector<SortId> arguments = {};
  Type type = Type::truth;
  SortId values = Sorts::anything;  ///< Unless it is true or false.
  /// What an atom holds where nothing sets it: false, the default (canonical), or unknown.
  Value fallback = {};
  /// Atoms that fall back on false although the others do not. Setting them false does nothing.
  std::vector<Pattern> closed = {};
  bool persistent = false;
  std::string description = {};
  Span span = {};
  bool is_borrowed = false;  ///< Only a named run's file declares it.
};

/// One literal of a consequent: it gives an atom a value, which may be true or false.
struct Effect {
  StateId state = 0;
  std::vector<ExprId> arguments = {};
  /// Written like an argument. For a state of type real, an integer goes through `to_real` first.
  ExprId value = none;
  /// If there is one, the effect applies only where it is true. This is how `choose` arrives.
  ExprId guard = none;
  Span span = {};
};

/// What rules, definitions and settings share: for every binding of the variables under which the
/// condition is true, the effects apply.
struct Clause {
  std::string name;  ///< For messages, and to key draws.
  std::string description = {};
  std::vector<VariableId> variables = {};  ///< All that are not local to a quantifier or aggregate.
  ExprId condition = none;                 ///< Never left out: at least the constant true.
  std::vector<Effect> effects = {};
  Span span = {};
};

/// A stretch [t1, t2) of at least g sets the effects over [t1 + g + d, t2 + d + h), for a delay d
/// between e and f. Effects that read changing values follow them g + d later, and keep the last.
struct Timing {
  Time e, f, g, h;

  /// Why this is no valid timing; empty if it is one.
  std::string objection() const;
  /// With the delay fixed at e + lambda * (f - e).
  Timing fixed_at(Time lambda) const;
  bool is_pure_delay() const { return e == f && g == 0 && h == 0; }
};

struct Rule : Clause {
  Timing timing;  ///< The delay is random if e < f.
};

/// One case of a definition, or what a `prev` remembers. Its condition is true, its variables have
/// finite sorts, and it has one effect, whose arguments are those variables, constants or compounds
/// of them. A memory shares its variables and its expression with the statement around the `prev`.
struct Definition : Clause {};

/// A fact, an `initially` or an input. It may read only what is fixed.
struct Setting : Clause {
  enum class When : std::uint8_t { throughout, initially, interval };

  When when = When::throughout;
  /// Of an interval; they may use the variables. An end that is `none` is open.
  ExprId from = none;
  ExprId to = none;
  ExprId period = none;

  /// Whether it comes from a table. Its condition is then true, and its variables take the values
  /// in `rows`, which has a column for each.
  bool loaded = false;
  LoadedRows rows = {};
};

/// What a command changes in a model from outside, as the user typed it.
struct Overrides {
  struct Assignment {
    std::string name;
    std::string value;
    Span span = {};  ///< Where a `with` gives it. A file's name is relative to that place.
  };

  std::vector<Assignment> parameters;
  std::optional<std::string> end;
  /// The names in `--trace NAME=FILE`. Each is a run, even if no statement declares it.
  std::vector<std::string> traces = {};
};

struct Property {
  std::string name;
  std::string description = {};
  ExprId formula = none;    ///< Without free variables. It is judged at the start.
  bool is_refuted = false;  ///< It is expected to fail.
  Span span = {};
  /// Why it cannot be checked, in a file where that does not stop the others. It has no formula.
  Diagnostics errors = {};
};

struct Measure {
  std::string name;
  std::string description = {};
  ExprId value = none;  ///< Without free variables.
  Span span = {};
};

/// A trace that properties read by name. Its states and parameters are matched by their names.
struct NamedRun {
  Value name;             ///< A term.
  std::string path = {};  ///< As Sources::read takes it. Empty for `this`, and for a stored trace.
  Overrides overrides = {};
  std::optional<std::uint64_t> seed = {};  ///< If it has one of its own.
  Span span = {};
};

struct Model {
  /// A run adds the terms that it builds, so one model serves one thread at a time.
  mutable Terms terms;
  Sorts sorts;
  std::vector<Expr> exprs;
  std::vector<Variable> variables;
  std::vector<Parameter> parameters;
  std::vector<State> states;
  std::vector<Rule> rules;
  std::vector<Definition> definitions;
  std::vector<Setting> settings;
  std::vector<Property> properties;  ///< In the order in which they are reported.
  std::vector<Measure> measures;
  std::vector<NamedRun> runs;

  Time start = 0;
  Time end = 100;
  Time step = 1;
  Span time_span;

  std::vector<Pattern> shown;  ///< What is drawn by default; everything, if there are none.
  Diagnostics warnings;

  const Expr& operator[](ExprId id) const { return exprs[id]; }
  ExprId add(Expr expr);
  ExprId add_constant(Value value, Span span = {});

  const Sort& sort_of(VariableId variable) const { return sorts[variables[variable].sort]; }
  const std::string& name_of(StateId state) const { return terms.spelling(states[state].name); }
  /// What one atom holds where nothing sets it.
  Value fallback(StateId state, Values arguments) const;
};

}  // namespace ensue
