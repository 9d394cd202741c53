// The answer to a "why": a tree in which what held, or did not, alternates with its reasons.
//
//   wet(ann) is true at time 7          an atom
//     rule soak                         its reason
//       raining is true at time 5       an atom that the reason rests on
//         input from 2 to 6             and so on
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "engine/world/layout.hpp"
#include "model/model.hpp"

namespace ensue::explain {

/// An atom with a value. An unknown argument or value stands for any.
struct Goal {
  StateId state = none;
  Tuple arguments = {};
  Value value = {};
};

/// An atom that is still to be explained.
struct Lead {
  Goal goal;  ///< With the value that its reader wanted.
  Tick tick;
  ExprId read = none;  ///< Where it was read.
};

/// A value that can be shown without its model.
struct Datum {
  Datum(const Terms& terms, Value held) : value(held), text(terms.text(held)) {}

  Value value;
  std::string text;
};

struct Answer {
  enum class Kind : std::uint8_t {
    atom,
    formula,  ///< A comparison, a quantifier, an aggregate or one of its terms.
    property,
    more,  ///< Counts what is left out of a list.

    // The reasons of an atom.
    rule,
    definition,
    input,
    initially,
    fact,
    fallback,
    kept,    ///< A persistent state keeps what it was given.
    chain,   ///< Many links that are alike.
    miss,    ///< What could have given another value, and did not.
    repeat,  ///< It is explained elsewhere in the tree.
  };

  /// When the condition of a rule held, and when its effect does. An open end is left out.
  struct Timing {
    Time delay;
    std::optional<Time> held_from = {};
    std::optional<Time> held_to = {};
    std::optional<Time> effect_from = {};
    std::optional<Time> effect_to = {};
  };

  Kind kind;
  std::string text;
  Span place = {};
  std::vector<std::string> notes = {};
  std::list<Answer> because = {};
  bool is_cut = false;  ///< There is more to say than was asked for.

  // For scripts: what the text and the notes say.
  std::string name = {};  ///< Of an atom, a rule or a property.
  std::optional<Datum> value = {};
  std::optional<Time> time = {};
  std::vector<std::pair<std::string, Datum>> bindings = {};
  std::optional<Timing> timing = {};

  std::optional<Lead> lead = {};

  bool is_reason() const { return kind >= Kind::rule; }
};

using Answers = std::list<Answer>;

}  // namespace ensue::explain
