// `constant(Name, Value)`: a whole subterm that stands for another, whatever its kind.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "legacy/prolog/term.hpp"

namespace ensue::legacy {

class Constants {
 public:
  struct Definition {
    Term name;  ///< A name, or a ground compound.
    Term value;
    /// Whether it was declared as `name:Sort`, and so may be used that way.
    bool has_sort = false;
  };

  /// The first definition of a name wins. Returns whether this is the one.
  bool define(Definition definition);
  const Definition* find(const Term& name) const;
  /// By the text of their names.
  const std::map<std::string, Definition>& definitions() const { return by_text_; }

  /// Replaces constants until none is left. Variables hide them: those given here, and those that
  /// a compound declares in a list as its first argument, as `forall([x:s], ...)` does. Throws an
  /// Error for a recursive constant, or a result past the limits on size and depth.
  Term expand(const Term& term, std::vector<std::string> hidden = {}) const;

 private:
  class Expansion;

  std::map<std::string, Definition> by_text_;
  std::set<std::string> functors_;  ///< Saves spelling out every subterm.
};

}  // namespace ensue::legacy
