#include "legacy/scope/sort_table.hpp"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/scope/solutions.hpp"

namespace ensue::legacy {
namespace {

bool satisfies(Op op, std::strong_ordering order) {
  switch (op) {
    case Op::less: return order < 0;
    case Op::less_equal: return order <= 0;
    case Op::greater: return order > 0;
    case Op::greater_equal: return order >= 0;
    case Op::identical: return order == 0;
    default: return order != 0;
  }
}

std::vector<std::string> names_of(const Scope& scope, Declarations more) {
  std::vector<std::string> names;
  for (const Binding& binding : scope) names.push_back(binding.name());
  for (const Declaration& declaration : more) names.push_back(declaration.name->name);
  return names;
}

}  // namespace

std::vector<Declaration> template_variables(const Term& element) {
  std::vector<Declaration> all;
  find_within(element, [&](const Term& part) {
    const auto is_same = [&](const Declaration& earlier) { return *earlier.name == part[0]; };
    if (is_annotated(part) && std::ranges::none_of(all, is_same))
      all.push_back({&part[0], &part[1]});
    return false;
  });
  return all;
}

SortTable::SortTable(Model& model, Expressions& expressions, const Constants& constants,
                     const std::vector<Term>& definitions)
    : model_(model), expressions_(expressions), constants_(constants) {
  for (const Term& definition : definitions) {
    const Term& name = head_of(definition)[0];
    // A wildcard defines sorts of every name, and is filed under none.
    definitions_[name.is_wildcard() ? "" : name.name].push_back(&definition);
  }
  // The order of the elements decides which draw each gets, so that of the entries must not.
  for (auto& [name, entries] : definitions_) {
    const auto loose = std::ranges::stable_partition(
        entries, [](const Term* entry) { return entry->is("sortdef"); });
    std::multimap<std::string, const Term*> by_text;
    for (const Term* entry : loose) by_text.emplace(text_of(*entry), entry);
    std::ranges::transform(by_text, loose.begin(), [](const auto& entry) { return entry.second; });
  }
}

SortId SortTable::sort(const Term& name, Scope& scope) {
  if (const auto infinite = infinite_sort(name)) return *infinite;
  const Value key = expressions_.value(name, scope);
  if (const auto [entry, is_new] = known_.try_emplace(key, none); !is_new) {
    if (entry->second != none) return entry->second;
    throw Error(name.span, fmt::format("the sort `{}` is defined by itself", text_of(name)));
  }
  ++depth_;
  const absl::Cleanup leave = [&] {
    --depth_;
    if (known_[key] == none) known_.erase(key);
  };
  if (depth_ > limits::nesting) {
    throw Error(name.span, fmt::format("sorts are nested more than {} deep", limits::nesting));
  }
  return known_[key] = build(key, name.span);
}

SortId SortTable::range(Value name, Span use) {
  const std::string text = text_of(term_of(name, model_.terms));
  const Value first = canonical(model_.terms.arguments(name)[0]);
  const Value last = canonical(model_.terms.arguments(name)[1]);
  if (!first.is(Kind::integer) || !last.is(Kind::integer)) {
    throw Error(use, fmt::format("the ends of `{}` must be integers", text));
  }
  return model_.sorts.range(text, first.as_integer(), last.as_integer());
}

SortId SortTable::build(Value name, Span use) {
  const Term term = term_of(name, model_.terms, use);
  if (term.is("between", 2)) return range(name, use);
  if (const auto infinite = infinite_sort(term)) return *infinite;
  Union all;
  bool has_sortdef = false;
  bool has_elements = false;
  for (const std::string& functor : {term.name, std::string()}) {
    if (!definitions_.contains(functor)) continue;
    for (const Term* definition : definitions_.at(functor)) {
      if (definition->is("sortdef")) {
        has_sortdef = has_sortdef || add_sortdef(*definition, name, all);
      } else if (add_sort_elements(*definition, term, all)) {
        has_elements = true;
      }
    }
  }
  const std::string text = term.is_name() ? term.name : text_of(term);
  if (!has_sortdef && !has_elements) {
    std::vector<std::string> known{"integer", "real"};
    for (const auto& entry : definitions_) known.push_back(entry.first);
    std::erase(known, term.name);
    throw Error(use, fmt::format("the sort `{}` is not defined", text), suggest(term.name, known));
  }
  if (all.parts.empty()) return model_.sorts.list(text, all.elements);
  if (!all.elements.empty()) all.parts.push_back(model_.sorts.list(text, all.elements));
  return model_.sorts.either(text, all.parts);
}

bool SortTable::add_sortdef(const Term& sortdef, Value name, Union& all) {
  const Term head = sortdef[0].is_name() ? sortdef[0] : constants_.expand(sortdef[0]);
  Scope scope;
  if (!bind_parameters(head, name, scope)) return false;
  const Term& written = sortdef[1];
  const Term list = written.is_list() ? written : constants_.expand(written, names_of(scope, {}));
  if (!list.is_list()) throw Error(list.span, "expected a list of elements, such as `[a, b]`");
  for (const Term& element : list.arguments) add_element(element, scope, all);
  return true;
}

bool SortTable::bind_parameters(const Term& head, Value name, Scope& scope) {
  if (is_annotated(head)) {
    const SortId allowed = sort(head[1], scope);
    scope.push_back({{&head[0], &head[1]}, allowed, name});
    return model_.sorts.contains(allowed, name, model_.terms);
  }
  if (find_within(head, is_annotated) == nullptr) return expressions_.value(head, scope) == name;
  if (!model_.terms.has_form(name, model_.terms.symbol(head.name), head.arguments.size())) {
    return false;
  }
  for (std::size_t i = 0; i < head.arguments.size(); ++i) {
    if (!bind_parameters(head[i], model_.terms.arguments(name)[i], scope)) return false;
  }
  return true;
}

bool SortTable::add_sort_elements(const Term& clause, const Term& name, Union& all) {
  Substitution parameters;
  if (!match(head_of(clause)[0], name, parameters)) return false;
  Scope scope;
  for_each_solution(clause, parameters, constants_,
                    [&](const Term& head) { add_element(constants_.expand(head[1]), scope, all); });
  return true;
}

void SortTable::add_part(SortId part, Union& all) {
  if (!all.elements.empty()) all.parts.push_back(model_.sorts.list("", all.elements));
  all.elements.clear();
  all.parts.push_back(part);
}

void SortTable::add_element(const Term& written, Scope& scope, Union& all) {
  const std::vector<Declaration> variables = template_variables(written);
  if (variables.empty() && !written.is("SUBSORT", 1)) {
    all.elements.push_back(expressions_.value(written, scope));
    return;
  }
  const Term element = constants_.expand(written, names_of(scope, variables));
  if (element.is("SUBSORT", 1) && variables.empty()) return add_part(sort(element[0], scope), all);
  std::vector<Declaration> open = template_variables(element);
  std::erase_if(open, [&](const Declaration& d) { return find_variable(*d.name, scope); });
  const auto is_infinite = [&](const Declaration& d) {
    const auto is_used = [&](const Declaration& other) {
      return mentions(*d.sort, other.name->name);
    };
    return std::ranges::none_of(open, is_used) && !model_.sorts[sort(*d.sort, scope)].is_finite();
  };
  if (std::ranges::any_of(open, is_infinite)) return add_part(form(element, scope), all);
  for_each(open, scope, "it is part of a sort's element", [&] {
    if (element.is("SUBSORT", 1)) return add_part(sort(element[0], scope), all);
    all.elements.push_back(expressions_.value(element, scope));
  });
}

// The terms that fit a template with infinitely many instances, such as `price('P':real)`.
SortId SortTable::form(const Term& element, Scope& scope) {
  if (is_annotated(element) && find_variable(element[0], scope) == nullptr) {
    return sort(element[1], scope);
  }
  if (is_annotated(element) || find_within(element, is_annotated) == nullptr) {
    return model_.sorts.list("", std::vector{expressions_.value(element, scope)});
  }
  Form shape{model_.terms.symbol(element.name), {}};
  for (const Term& part : element.arguments) shape.arguments.push_back(form(part, scope));
  return model_.sorts.compounds(text_of(element), shape, model_.terms);
}

SortId SortTable::finite_sort(const Declaration& declaration, Scope& scope,
                              std::string_view because) {
  const SortId id = sort(*declaration.sort, scope);
  if (model_.sorts[id].is_finite()) return id;
  throw Error(declaration.name->span,
              fmt::format("the variable `{}` has the infinite sort `{}`", declaration.name->name,
                          model_.sorts[id].name),
              fmt::format("{}, so it needs a finite one, such as `between(1, 10)`", because));
}

std::vector<Value> SortTable::elements(const Declaration& declaration, SortId sort, Scope& scope) {
  const bool is_constrained = declaration.constraint != nullptr;
  const Value bound = is_constrained ? expressions_.value(declaration.bound(), scope) : Value();
  const Op op = is_constrained ? *comparison_of(*declaration.constraint) : Op::not_equal;
  const auto ordered = [&](Value value) { return op < Op::equal ? canonical(value) : value; };
  const Sort& whole = model_.sorts[sort];
  spend(whole.size, declaration.name->span);
  std::vector<Value> allowed;
  for (std::size_t i = 0; i < whole.size; ++i) {
    if (satisfies(op, model_.terms.compare(ordered(whole[i]), ordered(bound)))) {
      allowed.push_back(whole[i]);
    }
  }
  return allowed;
}

void SortTable::for_each(Declarations declarations, Scope& scope, std::string_view because,
                         absl::FunctionRef<void()> visit) {
  if (declarations.empty()) return visit();
  const Declaration& first = declarations.front();
  if (scope.size() > limits::nesting) {
    throw Error(first.name->span, fmt::format("more than {} variables at once", limits::nesting));
  }
  const SortId id = finite_sort(first, scope, because);
  for (const Value value : elements(first, id, scope)) {
    scope.push_back({first, id, value});
    for_each(declarations.subspan(1), scope, because, visit);
    scope.pop_back();
  }
}

void SortTable::spend(std::size_t steps, Span where) {
  steps_ += steps;
  if (steps_ <= limits::atoms) return;
  steps_ = 0;
  throw Error(where, fmt::format("going through the values of these variables takes more than the "
                                 "limit of {} steps",
                                 limits::atoms));
}

}  // namespace ensue::legacy
