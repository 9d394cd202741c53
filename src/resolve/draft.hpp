// The first of two passes over a statement: names become numbers, functions are expanded, and each
// variable learns its sort from the places where it stands.
//
// Types must wait for the second pass (typing.hpp), because the last atom of a rule can still
// narrow a variable in the first. So a draft is made of untyped Expr nodes, kept apart from the
// model. A part that has an error is reported and replaced by a blank, and the rest is still read.
//
// Its work is spread over: draft.cpp (expressions), draft_names.cpp (names, atoms and terms),
// draft_calls.cpp (functions), draft_variables.cpp (scopes and sorts) and draft_claims.cpp
// (properties and measures).
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "resolve/context.hpp"

namespace ensue::resolve {

/// A node's place in its draft.
using DraftId = std::uint32_t;

struct Scope;

/// What a name stands for within a scope: a variable, or a function's argument.
struct Binding {
  VariableId variable = none;
  /// An argument is read where it is first used, since only there is it clear whether `srs(w)`
  /// is a term or a value. Later uses share that node.
  const Node* argument = nullptr;
  Scope* caller = nullptr;
  DraftId value = none;
  DraftId term = none;
};

/// A statement, a quantifier, an aggregate or one call of a function.
struct Scope {
  Scope* outer = nullptr;
  bool sees_outer = true;  ///< A function does not see its caller's variables.
  std::unordered_map<std::string_view, Binding> names = {};
  std::vector<VariableId> variables = {};
};

/// What the surroundings expect of an expression. The default is a number or a truth.
struct Want {
  SortId sort = none;
  bool takes_either = false;                     ///< A term would do as well as a value.
  std::vector<VariableId>* wildcards = nullptr;  ///< Where a `_` goes, if one may stand here.
};

/// Whether an atom is looked up, which can bind its variables, or set.
enum class Use : std::uint8_t { read, set };

struct VariableFacts {
  bool is_placed = false;   ///< Some position has given it a sort.
  bool is_matched = false;  ///< An atom or an `in` can bind it.
  bool is_fixed = false;    ///< Its positions do not narrow it.
  Span placed_at = {};
  const Node* first_use = nullptr;
  bool is_used_again = false;
  /// For each `X = ...` among the conjuncts that bind it: that node, and the other side's place.
  std::vector<std::pair<DraftId, std::size_t>> equations = {};
};

class Draft {
 public:
  /// The key names the statement in its draws.
  explicit Draft(Context& shared, Hash key = 0) : context(shared), key_(key) {}

  Context& context;
  /// The defined states that it reads.
  std::vector<StateId> definitions_read;
  /// Nodes that stand for what is in the model already: claims that are used by name.
  std::unordered_map<DraftId, ExprId> emitted;

  const Expr& operator[](DraftId id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }
  Extent extent(DraftId id) const { return extents_[id]; }
  Scope& root() { return scopes_.front(); }

  DraftId expression(const Node& node, Scope& scope, Want want = {});
  /// An argument or the value of an atom.
  DraftId place(const Node& node, Scope& scope, SortId sort, Use use,
                std::vector<VariableId>* wildcards);
  /// Of a function that is only being checked: its arguments and its own calls are blanks.
  DraftId function_body(const Node& statement);
  /// Of a property or a measure.
  DraftId claim(const Node& statement);
  /// Runs a step, and reports its error. Returns whether it succeeded.
  bool attempt(Span span, const std::function<void()>& action);
  /// Settles what had to wait for the whole statement. Throws AlreadyReported after any error.
  Draft& finish();

  DraftId add(Expr node);
  DraftId add(Op op, std::vector<DraftId> operands, Span span, std::uint32_t ref = 0);
  DraftId constant(Value value, Span span);
  DraftId variable(VariableId id, Span span) { return add(Op::variable, {}, span, id); }
  /// Folded to a constant if its arguments are constants.
  DraftId compound(const Node& name, std::vector<DraftId> arguments);
  DraftId draw(Op op, Scope& scope, Span span);
  /// Counts one step towards the limit on the size of a statement.
  void spend(Span span, std::size_t steps = 1);

  Scope& open_scope(Scope& outer) { return scopes_.emplace_back(Scope{&outer}); }
  /// Declares the variables that are new in a node, except those of its quantifiers and aggregates.
  void declare_variables(const Node& node, Scope& scope);
  VariableId declare_variable(const Node& name, Scope& scope);
  /// Whether it is a variable, and not a declared name with a capital.
  bool is_variable(const Node& node) const;
  static Binding* find(std::string_view name, Scope& scope);
  /// Takes the `X in Sort` and `X = ...` among a condition's conjuncts as facts about the scope's
  /// variables.
  void learn_from(DraftId condition, const Scope& scope);
  /// What standing in a place of this sort means for a node: a variable is narrowed, and a constant
  /// is checked.
  void constrain(DraftId id, SortId sort, Use use);
  VariableFacts& facts(VariableId id) { return facts_[id]; }
  const std::vector<VariableId>& variables() const { return variables_; }

  /// The state that an atom names, once its number of arguments has been checked.
  StateId state_of(const Node& atom);
  /// The error for a name that nothing declares.
  [[noreturn]] void reject(const Node& node, Want want) const;

 private:
  DraftId dispatch(const Node& node, Scope& scope, Want want);
  DraftId operation(Op op, const Node& node, Scope& scope);
  DraftId negate(const Node& node, Scope& scope);
  DraftId comparison(const Node& node, Scope& scope);
  DraftId equality(Op op, const Node& left, const Node& right, Scope& scope, Span span);
  DraftId counterpart(const Node& node, Scope& scope, DraftId other);
  DraftId membership(const Node& element, const Node& sort, Scope& scope, Span span);
  std::optional<SortId> constant_range(DraftId first, DraftId last);
  bool is_constant(DraftId id) const;
  DraftId conditional(const Node& node, Scope& scope, Want want);
  DraftId quantifier(const Node& node, Scope& scope);
  DraftId blank(Span span) { return constant({}, span); }
  [[noreturn]] void abandon(const Error& error);

  DraftId named(const Node& node, Scope& scope, Want want);
  DraftId parameter(const Declaration& declared, Span span);
  DraftId bound(Binding& binding, const Node& use, Want want);
  DraftId wildcard(const Node& node, Want want);
  bool depends_on_place(const Node& node, Scope& scope) const;
  bool is_term(const Node& node, Want want);
  DraftId term(const Node& node, Scope& scope, Want want);
  DraftId atom(const Node& node, Scope& scope);
  SortId sort_of(DraftId id);

  DraftId expand(const Node& call, Declaration& function, Scope& scope, Want want);
  bool is_built_in(const Node& node) const;
  /// Whether it is built in only in properties and measures.
  static bool is_claim_word(const Node& node);
  std::vector<std::string> built_in_names() const;
  DraftId built_in_value(const Node& node);
  DraftId built_in_call(const Node& call, Scope& scope, Want want);
  DraftId drawn(const Node& call, Op op, const std::vector<DraftId>& x, Scope& scope);
  DraftId aggregate(const Node& call, Scope& scope);

  /// A function that is only being checked may yet be called from a property.
  bool may_span_time() const { return is_claim_ || !expands_functions_; }
  void require_claim(Span span, std::string_view what) const;
  DraftId named_claim(Declaration& declared, const Node& use);
  DraftId temporal(const Node& node, Scope& scope);
  DraftId located(const Node& node, Scope& scope);
  /// Of `T in time` and `R in runs`; nothing for any other sort.
  std::optional<DraftId> claim_membership(const Node& element, const Node& sort, Scope& scope,
                                          Span span);
  void range_over_time(VariableId id, DraftId test);
  void move_condition_out(std::vector<DraftId>& operands);

  VariableId new_variable(const Node& name);
  void narrow(VariableId id, SortId sort, Span span, bool sets_order = false);
  void key_draws();
  bool is_drawn(DraftId id, std::vector<std::optional<bool>>& known);

  Hash key_;
  std::vector<Expr> nodes_;
  std::vector<Extent> extents_;
  std::deque<Scope> scopes_{1};
  std::vector<VariableId> variables_;
  std::unordered_map<VariableId, VariableFacts> facts_;
  std::vector<std::pair<DraftId, Scope*>> draws_;
  std::deque<std::function<void()>> postponed_;
  std::set<DraftId> tests_of_time_;  ///< Each `in time` that has not yet bound a variable.
  std::size_t spent_ = 0;
  bool is_claim_ = false;
  bool expands_functions_ = true;
  bool has_failed_ = false;
  bool is_abandoned_ = false;
};

/// Whether it gives the value that its first operand has at another time, or in another run.
constexpr bool passes_value_on(Op op) {
  return op == Op::at || op == Op::in_run || op == Op::final;
}

/// The sort of one of a quantifier's binders, or null. In `I, J in Cell`, both have the same.
const Node* binder_sort(const std::vector<Node>& binders, const Node& binder);

}  // namespace ensue::resolve
