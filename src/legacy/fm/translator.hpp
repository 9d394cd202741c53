// Turns one property into the model's expressions; model/properties.hpp says what the checker
// takes.
//
// An `integer` or `real` variable gets its values from the first atom that a witness, or a
// counterexample, must make true. So each formula is translated knowing which truth is sought of
// it, and that first atom is given a form from which the checker can read the variable.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "legacy/fm/atoms.hpp"
#include "legacy/fm/names.hpp"
#include "legacy/scope/sort_table.hpp"

namespace ensue::legacy {

class Translator {
 public:
  /// All arguments must outlive it.
  Translator(const FmFile& file, const LoadedTraces& traces, Model& model, AtomStates& atoms);

  /// Throws an Error. Adds warnings to the model, and the atoms that it reads to `mentions`.
  ExprId property(const Term& name, std::vector<Mention>& mentions);

 private:
  struct Local {
    bool is_unbounded = false;
    bool is_used = false;
    bool is_ranged = false;    ///< An integer between bounds that are not known in advance.
    std::size_t branches = 0;  ///< Those that were open where it was declared.
    /// Of an interval: whether something must hold there for a counterexample, and otherwise an
    /// atom of a short trace that is claimed of it.
    bool is_guarded = false;
    Span claimed = {};
  };
  /// Declarations whose body is being translated.
  struct Binder {
    struct Entry {
      VariableId variable;
      Declared declared;
      const Frame* frame;
      ExprId range = none;
    };
    std::vector<Entry> entries;
    const Frame* frame;
  };
  /// The parts of `state(Trace, Time, Part)`.
  struct Moment {
    ExprId run;
    ExprId time;
    bool is_clock_time;
    ExprId part;
    Span span;
  };
  struct Read {
    Mention mention;
    std::vector<ExprId> holes;
    ExprId atom;
    bool truth;
    ExprId time;
    Span span;
  };
  class Level;

  // formulas.cpp
  ExprId formula(Phrase phrase, bool sought);
  ExprId junction(Op op, std::size_t count, bool sought, Span span,
                  absl::FunctionRef<ExprId(std::size_t)> operand);
  ExprId aside(absl::FunctionRef<ExprId()> work);
  ExprId implication(Phrase phrase, bool sought);
  ExprId quantifier(Phrase phrase, Op op, bool sought);
  ExprId conditional_formula(Phrase phrase, bool sought);
  ExprId comparison(Phrase phrase);
  ExprId compare(Op op, Phrase left, Phrase right, Span span);
  ExprId equality(ExprId left, ExprId right, Span span);

  // variables.cpp
  Binder open(Phrase owner, std::size_t count);
  void declare(Phrase declaration, Binder& binder);
  /// The constraints, and the variables that are left. The body comes first.
  std::vector<ExprId> close(const Binder& binder, std::vector<VariableId>& variables);
  bool stays_on_time_line(ExprId bound, Op inwards) const;
  ExprId range_of(const Binder::Entry& entry);
  VariableId add_variable(std::string name, SortId sort, Span span);
  ExprId use(VariableId variable, Span span);
  bool is_known(VariableId variable) const;
  bool is_over_intervals(ExprId id) const;

  // values.cpp
  ExprId data(Phrase phrase);
  ExprId atom(Phrase phrase);
  ExprId number(Phrase phrase);
  std::optional<ExprId> arithmetic(Phrase phrase, const std::vector<ExprId>& operands);
  ExprId aggregate(Phrase phrase);
  ExprId choice(Phrase condition, ExprId then, ExprId otherwise, Span span);
  /// The functor and arguments of a compound, whether it is known or not; none of anything else.
  std::pair<Symbol, std::vector<ExprId>> parts_of(ExprId id);
  bool is_formula(Phrase phrase);
  bool is_numeric(ExprId id) const;

  // holds.cpp
  Moment moment(Phrase state);
  ExprId holds(Phrase phrase, bool sought);
  ExprId state_formula(const Moment& where, Phrase phrase, bool truth, bool sought);
  ExprId read(const Moment& where, ExprId atom, bool truth, bool sought, Span span);
  Value shape_of(ExprId id, std::vector<ExprId>& holes);
  ExprId listed(const Read& read, bool truth, bool sought);
  ExprId unlisted(const Read& read);
  bool unify(const Term& pattern, ExprId id, std::map<std::string, ExprId>& seen,
             std::vector<ExprId>& conditions);
  SortId sort_of_pattern(const Term& pattern);

  // unknowns.cpp
  std::vector<VariableId> unknowns_in(ExprId id) const;
  bool is_solvable(ExprId id) const;
  ExprId solve(ExprId side, ExprId value);
  std::optional<ExprId> supply_time(const Moment& where);

  // pitfalls.cpp
  void warn(Span span, std::string message, std::string suggestion = {});
  void review_moment(const Moment& where, Phrase state);
  void review_read(const Read& read, bool sought, bool may_be_closed);
  void review_claim(VariableId variable);
  void review_order(ExprId earlier, ExprId later, Span span);

  // translator.cpp
  /// Adds a node, or its value if that is known.
  ExprId add(Expr node);
  ExprId add(Op op, std::vector<ExprId> operands, Span span);
  ExprId constant(Value value, Span span) { return model_.add_constant(value, span); }

  Model& model_;
  AtomStates& atoms_;
  bool is_canonical_;
  Names names_;
  std::vector<Term> sortdefs_;
  Expressions expressions_;
  SortTable sorts_;
  Evaluator evaluator_;
  std::set<Diagnostic> warned_;

  // Of the current property:
  absl::flat_hash_map<VariableId, Local> locals_;
  std::vector<VariableId> supplied_;  ///< The unbounded variables that have values by now.
  /// The expressions that variables of `itef` stand for.
  absl::flat_hash_map<VariableId, ExprId> aliases_;
  std::size_t branches_ = 0;  ///< Open parts of the formula that a witness can do without.
  std::vector<Read> reads_;
  std::vector<std::tuple<ExprId, ExprId, Span>> orders_;
  const Frame* latest_frame_ = nullptr;
  std::size_t depth_ = 0;
  std::size_t size_ = 0;
};

/// Counts one level of the translation, against the limits on depth and size.
class Translator::Level {
 public:
  Level(Translator& translator, Span span);
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() { --depth_; }

 private:
  std::size_t& depth_;
};

}  // namespace ensue::legacy
