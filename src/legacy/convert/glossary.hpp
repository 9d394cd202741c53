// What the constants and sorts of an .lt file become.
//
// A constant that is a number becomes a parameter, and one that is a `between` becomes a sort. Any
// other is written out where it is used. States and elements keep their names, since those are in
// the trace, so it is parameters, sorts and variables that give way when two names meet.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "legacy/lt/formulas.hpp"
#include "legacy/lt/load.hpp"

namespace ensue::legacy::convert {

/// A statement of the new file, and the part of the old one that it stands for.
struct Passage {
  Span span;
  std::string text;
};

struct SortText {
  std::string text;
  SortId id = Sorts::anything;
  bool is_range = false;  ///< Whether it is written `A..B`, which cannot be added to as it stands.
};

/// A sum of sorts and of single members, such as `Deck + {galley, cabin(Deck)}`.
class SortSum {
 public:
  void add(const SortText& sort) { (sort.is_range ? ranges_ : sorts_).push_back(sort.text); }
  void add_member(std::string member) { members_.push_back(std::move(member)); }
  std::string text() const;
  /// As an argument of a member, where a lone member needs no braces.
  std::string argument_text() const;

 private:
  std::vector<std::string> sorts_;
  std::vector<std::string> ranges_;
  std::vector<std::string> members_;
};

class Glossary {
 public:
  /// Of a file with one run.
  explicit Glossary(const Leadsto& file);

  /// Replaces those constants that are written out.
  Term expand(const Term& term) const { return written_out_.expand(term); }
  const Constants& written_out() const { return written_out_; }
  /// Replaces the others too, so that the term can be computed.
  Term expand_all(const Term& term, const Scope& scope) const;

  /// Turns an expanded term into a resolved one (see notation.hpp). A parameter has its value in
  /// Term::number, and a variable without a value has there, as a term, its Binding::variable.
  Term resolve(const Term& term, Scope& scope) const;
  /// The variables that it mentions must have values.
  SortText sort(const Term& name, Scope& scope);
  std::string range_text(const Term& between, Scope& scope) const;

  /// The text of an element, which the new file thereby declares.
  std::string element(const Term& ground);
  std::string functor(const std::string& name);
  bool is_element(const std::string& name) const { return elements_.contains(name); }

  Vocabulary& words() { return words_; }
  std::set<std::string>& taken() { return taken_; }
  const std::vector<SortText>& named_sorts() const { return named_sorts_; }
  /// Of the parameters and sorts, in a model with this resolved term as its step.
  std::vector<Passage> declarations(const Term& step) const;

 private:
  void take_names(const Model& model);
  void declare_parameters();
  void declare_sorts();
  std::string definition_of(const Term& name, SortId id, Span& span);
  bool add_template(const Term& written, SortSum& sum);
  std::string template_text(const Term& element);
  void add_elements(SortId id, SortSum& sum);

  const Specification& entries_;
  const Constants& constants_;
  Model scratch_;
  Vocabulary words_;
  Constants written_out_;
  std::map<std::string, Term> parameters_;
  std::map<std::string, std::size_t> sorts_by_name_;
  std::vector<SortText> named_sorts_;
  std::set<std::string> taken_;
  std::set<std::string> elements_;
  std::vector<std::pair<std::string, Passage>> values_;  ///< By the parameter's new name.
  std::vector<Passage> sort_declarations_;
};

}  // namespace ensue::legacy::convert
