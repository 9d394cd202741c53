#include "resolve/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/spelling.hpp"

namespace ensue::resolve {
namespace {

// Each guess reads every name, so a model that is full of warnings gets only the first few.
constexpr std::size_t warnings_with_guesses = 100;

void warn(Model& model, Span span, std::string message, std::string suggestion) {
  model.warnings.push_back(
      {span, std::move(message), std::move(suggestion), {}, Severity::warning});
}

// A file may list `A` or `USA`, which in a model are variables.
void check_loaded_namesake(Context& context, VariableId id, const VariableFacts& facts) {
  Model& model = context.model;
  const std::string& name = model.variables[id].name;
  if (context.loaded_sorts().empty() || !model.sort_of(id).is_finite() ||
      model.sort_of(id).position(model.terms.name(name)) == none) {
    return;
  }
  const std::string message =
      fmt::format("`{}` is a variable here, but `{}` has an element of that name", name,
                  model.sort_of(id).name);
  const std::string advice =
      fmt::format("write \"{}\" for the element, or rename the variable", name);
  if (!facts.is_used_again) throw Error(facts.first_use->span, message, advice);
  warn(model, facts.first_use->span, message, advice);
}

// `fact tired(Anne)` is about everyone, which is seldom meant where there is an `ann`.
void check_lookalike(Context& context, VariableId id, const VariableFacts& facts) {
  constexpr std::size_t shortest_name = 3;
  Model& model = context.model;
  const Variable& variable = model.variables[id];
  if (facts.is_fixed || variable.name.size() < shortest_name ||
      context.declares(variable.name, Tag::sort) ||
      model.warnings.size() >= warnings_with_guesses) {
    return;
  }
  std::string guess = suggest(variable.name, functors_in(model, variable.sort));
  if (guess.empty()) return;
  warn(model, facts.first_use->span,
       fmt::format("`{}` is a variable, so this is about every element of `{}`", variable.name,
                   model.sort_of(id).name),
       std::move(guess));
}

// What effects can put at each place within the arguments of a state. A place is a hash of the path
// to it, so a pattern is looked up in time that does not grow with the number of effects.
class Produce {
 public:
  Produce(Model& model, FileId outermost)
      : model_(model), outermost_(outermost), sorts_(model), is_set_(model.states.size()) {
    const auto note_all = [&](const auto& clauses) {
      for (const Clause& clause : clauses) {
        for (const Effect& effect : clause.effects) note(effect);
      }
    };
    note_all(model.rules);
    note_all(model.settings);
  }

  void check(const Expr& read) {
    const State& state = model_.states[read.ref];
    if (state.role != State::Role::declared || model_.sorts.count(state.arguments) == 0) return;
    if (!is_set_[read.ref]) {
      const bool is_optional = state.span.file != outermost_ && read.span.file != outermost_ &&
                               state.fallback.is_definite();
      // A library may have inputs that its includer has no need of.
      if (!looked_at_.emplace(read.ref, is_optional).second || reported_.contains(read.ref)) return;
      const std::string& name = model_.name_of(read.ref);
      const std::string guess = may_guess() ? suggest(name, set_names_) : "";
      if (is_optional && guess.empty()) return;
      reported_.insert(read.ref);
      return warn(model_, read.span, fmt::format("`{}` is read, but nothing sets it", name),
                  guess.empty() ? "set it in a rule, a `fact`, an `input` or `initially`" : guess);
    }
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
  };

  bool may_guess() const {
    return std::max(model_.warnings.size(), looked_at_.size()) < warnings_with_guesses;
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
    if (!is_set_[effect.state]) set_names_.push_back(model_.name_of(effect.state));
    is_set_[effect.state] = true;
    const std::size_t count = effect.arguments.size();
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
      if (whole.expr != none && model_[whole.expr].type >= Type::term)
        offers_[place].is_anything = true;
      return;
    }
    const auto& [functor, parts] = *term;
    offers_[place].forms.emplace(functor, parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i)
      note(parts[i], combine(combine(place, functor), i));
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
  SortTable sorts_;
  std::vector<bool> is_set_;
  std::vector<std::string> set_names_;
  std::unordered_map<Hash, Offer> offers_;
  std::set<std::pair<StateId, bool>> looked_at_;
  std::unordered_set<StateId> reported_;
  /// By variable: the states, and the places in them, where it is matched.
  std::unordered_map<VariableId, std::set<std::pair<StateId, std::size_t>>> origins_;
};

}  // namespace

void check_variables(Draft& draft, std::span<const VariableId> exempt) {
  Context& context = draft.context;
  Model& model = context.model;
  for (const VariableId id : draft.variables()) {
    const VariableFacts& facts = draft.facts(id);
    const std::string& name = model.variables[id].name;
    if (facts.first_use == nullptr) continue;
    check_loaded_namesake(context, id, facts);
    if (facts.is_used_again) continue;
    const bool is_unbound =
        !model.sort_of(id).is_finite() && !facts.is_matched && facts.equations.empty();
    if (!is_unbound && name.starts_with('_')) continue;
    if (!is_unbound && std::ranges::binary_search(exempt, id)) {
      check_lookalike(context, id, facts);
      continue;
    }
    std::string guess;
    if (model.warnings.size() < warnings_with_guesses) {
      std::vector<std::string> others;
      for (const VariableId other : draft.variables())
        others.push_back(model.variables[other].name);
      guess = context.guess(name, {Tag::parameter}, others);
      if (guess.empty()) guess = context.guess_element(name);
    }
    if (is_unbound) {
      throw Error(facts.first_use->span, fmt::format("nothing binds the variable `{}`", name),
                  guess.empty()
                      ? "match it in an atom of the condition, or declare it as a parameter"
                      : guess);
    }
    warn(model, facts.first_use->span, fmt::format("the variable `{}` is used only once", name),
         guess.empty() ? fmt::format("if that is meant, name it `_{}`", name) : guess);
  }
}

void warn_of_unproduced(Model& model, std::span<const ExprId> reads, FileId outermost) {
  Produce produce(model, outermost);
  for (const ExprId read : reads) produce.check(model[read]);
  for (const Expr& node : model.exprs) {
    if (node.op < Op::equal || node.op > Op::identical) continue;
    produce.check_comparison(node.operands[0], node.operands[1], node.span);
    produce.check_comparison(node.operands[1], node.operands[0], node.span);
  }
}

}  // namespace ensue::resolve
