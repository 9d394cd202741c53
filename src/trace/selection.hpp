// Which atoms of a model are recorded, and in what order. The order depends on neither the engine
// nor the order of statements.
#pragma once

#include <absl/container/inlined_vector.h>

#include <vector>

#include "plan/plan.hpp"

namespace ensue {

class Selection {
 public:
  /// Columns are sorted by pattern, by the name of their state, by positions, and by their terms.
  struct Rank {
    std::uint32_t pattern;                            ///< The first that matches.
    absl::InlinedVector<std::uint32_t, 4> positions;  ///< In the sorts; `none` in an infinite one.
  };

  struct Atom {
    StateId state;
    Value term;  ///< Without its value.
  };

  /// With nothing wanted, it takes every state and definition that is not a fixed fact.
  /// Whoever can use only the first atoms of a large state saves time by setting `most_listed`.
  Selection(const Plan& plan, std::vector<Pattern> wanted, std::vector<Pattern> hidden = {},
            std::size_t most_listed = SIZE_MAX);

  const Model& model() const { return *model_; }
  bool follows(StateId state) const { return followed_[state]; }
  bool takes(StateId state, Values arguments) const {
    return first_match(state, arguments) != none;
  }
  /// Whether a pattern without wildcards asks for this very atom.
  bool names(StateId state, Values arguments) const;
  /// Of an atom that it takes.
  Rank rank(StateId state, Values arguments) const;

  /// The atoms that get a column whether or not anything happens to them. Some may come twice.
  const std::vector<Atom>& listed() const { return listed_; }
  /// Whether no others need a column.
  bool is_all_listed() const { return is_all_listed_; }

 private:
  std::uint32_t first_match(StateId state, Values arguments) const;
  void list(StateId state, const Pattern& pattern, std::size_t most);

  const Model* model_;
  std::vector<Pattern> wanted_;
  std::vector<Pattern> hidden_;
  std::vector<Value> named_;
  std::vector<bool> followed_;
  std::vector<Atom> listed_;
  bool is_all_listed_ = true;
};

}  // namespace ensue
