// Infers the declarations that an .lt file lacks.
//
// The sort of an argument is all that the file ever puts there, in the words of its own sorts. What
// the text cannot tell, the run does: that a state has one value at a time, or that a computed
// number never leaves its sort. A run says nothing of the states that depend on a draw.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "legacy/convert/outline.hpp"
#include "legacy/tr/history.hpp"

namespace ensue::legacy::convert {

struct StateText {
  std::size_t arity = 0;  ///< With the value.
  bool is_valued = false;
  bool is_closed = false;
};

struct States {
  std::map<std::string, StateText> by_name;
  /// The sorts that were inferred, and then the states.
  std::vector<Passage> declarations;
  /// The variables that their places alone confine to their sorts.
  std::set<const OutlineVariable*> confined;
};

/// The history is that of the model's run. Throws an Error if no declarations can say what the
/// file means.
States infer_states(const Outline& outline, Glossary& glossary, const Model& model,
                    const History& history, bool trusts_run);

}  // namespace ensue::legacy::convert
