#include "resolve/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.hpp"

namespace ensue::resolve {
namespace {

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

}  // namespace ensue::resolve
