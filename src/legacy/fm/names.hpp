// What a name means at one place in a property.
//
// A reference is replaced by its body, but nothing is copied: a parameter stands for its argument
// together with the names that were visible there. So an argument can be a term, a state or a whole
// formula, and no variable of the body captures it.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "legacy/fm/file.hpp"
#include "model/expr.hpp"

namespace ensue::legacy {

struct Frame;

/// A term with the names that it sees.
struct Phrase {
  const Term* term = nullptr;
  const Frame* frame = nullptr;
  VariableId variable = none;  ///< Once it is resolved, if it is a variable.

  const Term* operator->() const { return term; }
  Phrase operator[](std::size_t i) const { return {&(*term)[i], frame}; }
  std::size_t size() const { return term->arguments.size(); }
};

/// One declaration, or the start of a definition's body, past which no name is looked up.
struct Frame {
  const Frame* outer = nullptr;
  const FmFile::Denotation* definition = nullptr;
  const Term* name = nullptr;
  std::string sort = {};
  Phrase meaning = {};
};

/// `x:Sort`, `x:Sort < High` or `Low < x:Sort < High`.
struct Declared {
  const Term* annotated;
  const Term* constraint = nullptr;  ///< The whole comparison.
  bool has_two_sides = false;
};

class Names {
 public:
  explicit Names(const FmFile& file) : file_(file) {}

  /// Follows parameters and constants, up to a variable or a term that is neither.
  Phrase resolve(Phrase phrase);
  /// With all parameters and constants replaced; nothing if a variable is left.
  std::optional<Term> ground(Phrase phrase, std::size_t depth = 0);
  /// Equal for equal sorts, however they are spelt.
  std::string sort_name(Phrase sort);

  /// Throws an Error if the term declares nothing.
  static Declared declared_in(const Term& term);
  static bool is_declaration(const Term& term);
  const Frame* declare(Phrase annotated, VariableId variable);

  bool is_defined(const Term& reference) const { return file_.by_name.contains(reference.name); }
  /// The body of the definition that a reference selects, with its parameters bound.
  Phrase call(Phrase reference);

  /// Those of the variables and parameters in sight.
  static std::vector<std::string> visible(const Frame* frame);
  void clear() { frames_.clear(); }

 private:
  static const Frame* find(const std::string& name, const Frame* frame);
  const Frame* find_annotated(Phrase use);
  const Constants::Definition* find_constant(Phrase phrase);
  const FmFile::Denotation& select(Phrase reference);
  bool is_selected(const FmFile::Denotation& definition, Phrase reference);

  const FmFile& file_;
  std::deque<Frame> frames_;
  std::set<const Constants::Definition*> sound_constants_;
  std::size_t grounded_ = 0;
};

}  // namespace ensue::legacy
