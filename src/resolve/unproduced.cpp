#include "resolve/unproduced.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/spelling.hpp"
#include "resolve/warnings.hpp"

namespace ensue::resolve {
namespace {

// What effects can put at each place within the arguments of a state. A place is a hash of the path
// to it, so a pattern is looked up in time that does not grow with the number of effects.
class Produce {
 public:
  Produce(Model& model, FileId outermost, std::string_view remedy)
      : model_(model),
        outermost_(outermost),
        remedy_(remedy),
        sorts_(model),
        is_set_(model.states.size()),
        is_made_true_(is_set_) {
    const auto note_all = [&](const auto& clauses) {
      for (const Clause& clause : clauses) {
        for (const Effect& effect : clause.effects) note(effect);
      }
    };
    note_all(model.rules);
    note_all(model.settings);
  }

  void check(const Expr& read, bool is_negated) {
    const State& state = model_.states[read.ref];
    if (state.role != State::Role::declared || model_.sorts.count(state.arguments) == 0) return;
    const bool must_be_true = read.op == Op::holds && !is_negated && !state.fallback.is_true();
    if (!(must_be_true ? is_made_true_ : is_set_)[read.ref]) return report_unset(read);
    for (std::size_t i = 0; i < read.operands.size(); ++i) {
      const SortId sort = i < state.arguments.size() ? state.arguments[i] : state.values;
      check_part(part(read.operands[i]), combine(read.ref, i), sort, read);
      const Expr& argument = model_[read.operands[i]];
      if (argument.op == Op::variable) origins_[argument.ref].emplace(read.ref, i);
    }
  }

  /// After all reads. `b(X) & X = wet(hom)` can no more hold than `b(wet(hom))`.
  void check_comparison(ExprId one, ExprId other, Span span) {
    const Expr& known = model_[one];
    std::pair<StateId, std::size_t> origin{known.ref, known.operands.size()};
    if (known.op == Op::variable && origins_[known.ref].size() == 1) {
      origin = *origins_[known.ref].begin();
    } else if (known.op != Op::value_of || !is_set_[known.ref]) {
      return;
    }
    const auto [id, i] = origin;
    const State& state = model_.states[id];
    check_part(part(other), combine(id, i),
               i < state.arguments.size() ? state.arguments[i] : state.values,
               {.op = Op::holds, .ref = id, .span = span});
  }

 private:
  // A constant or an expression, seen as a term.
  struct Part {
    Value value = {};
    ExprId expr = none;
  };
  struct Offer {
    bool is_anything = false;
    std::set<std::pair<Symbol, std::size_t>> forms;
    std::set<SortId> sorts;  ///< Those whose elements are among the forms.
  };

  bool may_guess() const {
    return std::max(model_.warnings.size(), looked_at_.size()) < warnings_with_guesses;
  }

  void report_unset(const Expr& read) {
    const State& state = model_.states[read.ref];
    // A library may have inputs that its includer has no need of.
    const bool is_optional = state.span.file != outermost_ && read.span.file != outermost_ &&
                             state.fallback.is_definite();
    if (!looked_at_.emplace(read.ref, is_optional).second || reported_.contains(read.ref)) return;
    const std::string& name = model_.name_of(read.ref);
    std::string guess = may_guess() ? suggest(name, set_names_) : "";
    if (const auto arity = arities_.find(state.name);
        arity != arities_.end() && !is_set_[read.ref]) {
      guess = fmt::format("where it is set, it has {}", arguments_text(arity->second));
    }
    if (is_optional && guess.empty()) return;
    reported_.insert(read.ref);
    warn(model_, read.span,
         fmt::format("`{}` is read, but nothing {}", name,
                     is_set_[read.ref] ? "makes it true" : "sets it"),
         guess.empty() ? std::string(remedy_) : guess);
  }

  Part part(ExprId id) const {
    return model_[id].op == Op::constant ? Part{model_[id].constant} : Part{.expr = id};
  }

  /// Its functor and arguments, if it is a name or a compound.
  std::optional<std::pair<Symbol, std::vector<Part>>> take_apart(Part whole) const {
    std::vector<Part> parts;
    if (whole.value.is(Kind::term)) {
      for (const Value value : model_.terms.arguments(whole.value)) parts.push_back({value});
      return std::pair(model_.terms.functor(whole.value), parts);
    }
    if (whole.expr == none || model_[whole.expr].op != Op::compound) return std::nullopt;
    for (const ExprId id : model_[whole.expr].operands) parts.push_back(part(id));
    return std::pair(model_[whole.expr].ref, parts);
  }

  void note(const Effect& effect) {
    const State& state = model_.states[effect.state];
    const std::size_t count = effect.arguments.size();
    if (arities_.emplace(state.name, count).second)
      set_names_.push_back(model_.name_of(effect.state));
    is_set_[effect.state] = true;
    if (!part(effect.value).value.is_false()) is_made_true_[effect.state] = true;
    for (std::size_t i = 0; i < count; ++i) {
      if (!model_.sorts[state.arguments[i]].is_finite())
        note(part(effect.arguments[i]), combine(effect.state, i));
    }
    if (state.type < Type::term) return;
    note(part(effect.value), combine(effect.state, count));
    note(Part{state.fallback}, combine(effect.state, count));
  }

  void note(Part whole, Hash place) {
    const auto term = take_apart(whole);
    if (!term) {
      if (whole.expr != none) note_computed(model_[whole.expr], place);
      return;
    }
    const auto& [functor, parts] = *term;
    offers_[place].forms.emplace(functor, parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i)
      note(parts[i], combine(combine(place, functor), i));
  }

  void note_computed(const Expr& node, Hash place) {
    if (node.type < Type::term) return;
    const SortId id = node.op == Op::variable ? model_.variables[node.ref].sort : Sorts::anything;
    const Sort& sort = model_.sorts[id];
    if (sort.type < Type::term) return;
    Offer& offer = offers_[place];
    offer.is_anything = offer.is_anything || !sort.is_finite();
    if (offer.is_anything || !offer.sorts.insert(id).second) return;
    for (const Value element : sort.elements) note(Part{element}, place);
  }

  void check_part(Part whole, Hash place, SortId sort, const Expr& read) {
    if (model_.sorts[sort].is_finite()) return;
    const auto term = take_apart(whole);
    if (!term || offers_[place].is_anything) return;
    const auto& [functor, parts] = *term;
    const auto& forms = offers_[place].forms;
    if (forms.contains({functor, parts.size()})) {
      const auto sorts = sorts_.arguments(sort, functor, parts.size());
      for (std::size_t i = 0; sorts && i < parts.size(); ++i) {
        check_part(parts[i], combine(combine(place, functor), i), (*sorts)[i], read);
      }
    } else if (sorts_.is_open(sort)) {
      std::vector<std::string> names;
      for (auto form = forms.begin(); may_guess() && form != forms.end(); ++form) {
        names.push_back(model_.terms.spelling(form->first));
      }
      const std::string& name = model_.terms.spelling(functor);
      warn(model_, read.span,
           fmt::format("nothing sets `{}` with `{}`{} in this place", model_.name_of(read.ref),
                       name, parts.empty() ? "" : " of " + arguments_text(parts.size())),
           suggest(name, names));
    }
  }

  Model& model_;
  FileId outermost_;
  std::string_view remedy_;
  SortTable sorts_;
  std::vector<bool> is_set_;
  std::vector<bool> is_made_true_;
  /// Of what is set. In an .lt file, one name may have several.
  std::unordered_map<Symbol, std::size_t> arities_;
  std::vector<std::string> set_names_;
  std::unordered_map<Hash, Offer> offers_;
  std::set<std::pair<StateId, bool>> looked_at_;
  std::unordered_set<StateId> reported_;
  /// By variable: the states, and the places in them, where it is matched.
  std::unordered_map<VariableId, std::set<std::pair<StateId, std::size_t>>> origins_;
};

}  // namespace

void warn_of_unproduced(Model& model, std::span<const ExprId> reads, FileId outermost,
                        std::string_view remedy) {
  Produce produce(model, outermost, remedy);
  std::vector<bool> is_negated(model.exprs.size());
  for (const Expr& node : model.exprs) {
    if (node.op == Op::negation) is_negated[node.operands[0]] = true;
  }
  for (const ExprId read : reads) produce.check(model[read], is_negated[read]);
  for (const Expr& node : model.exprs) {
    if (node.op < Op::equal || node.op > Op::identical) continue;
    produce.check_comparison(node.operands[0], node.operands[1], node.span);
    produce.check_comparison(node.operands[1], node.operands[0], node.span);
  }
}

}  // namespace ensue::resolve
