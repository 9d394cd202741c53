#include "legacy/scope/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

bool is_same_sort(const Term& a, const Term& b) {
  return a == b || (infinite_sort(a) && infinite_sort(a) == infinite_sort(b));
}

constexpr std::string_view advice_on_colon =
    "`:` binds looser than arithmetic, so write `(x:real) + 1`";

}  // namespace

std::optional<Op> comparison_of(const Term& term) {
  static constexpr auto table = std::to_array<std::pair<std::string_view, Op>>({
      {"<", Op::less},
      {"lt", Op::less},
      {">", Op::greater},
      {"gt", Op::greater},
      {"=<", Op::less_equal},
      {"<=", Op::less_equal},
      {"le", Op::less_equal},
      {">=", Op::greater_equal},
      {"ge", Op::greater_equal},
      {"=", Op::identical},
      {"eq", Op::identical},
      {"\\=", Op::not_equal},
      {"neq", Op::not_equal},
  });
  for (const auto& [name, op] : table) {
    if (term.is(name, 2)) return op;
  }
  return std::nullopt;
}

bool is_annotated(const Term& term) { return term.is(":", 2) && term[0].is_name(); }

std::optional<Declaration> declaration_of(const Term& term) {
  if (is_annotated(term)) return Declaration{&term[0], &term[1]};
  if (comparison_of(term) && is_annotated(term[0])) {
    return Declaration{&term[0][0], &term[0][1], &term};
  }
  return std::nullopt;
}

std::vector<Declaration> declarations_in(const Term& list) {
  if (!list.is_list()) {
    throw Error(list.span, "expected a list of variables, such as `[x:real]` or `[]`");
  }
  std::vector<Declaration> all;
  for (const Term& term : list.arguments) {
    const std::optional<Declaration> declaration = declaration_of(term);
    if (!declaration) {
      throw Error(term.span, fmt::format("`{}` declares no variable", text_of(term)),
                  "write `x:Sort`, or `x:Sort < Term` with one comparison");
    }
    if (std::ranges::any_of(all, [&](const auto& d) { return *d.name == *declaration->name; })) {
      throw Error(term.span,
                  fmt::format("the variable `{}` is declared twice", declaration->name->name));
    }
    all.push_back(*declaration);
  }
  return all;
}

Binding* find_variable(const Term& use, Scope& scope) {
  const bool has_sort = use.is(":", 2);
  const Term& name = has_sort ? use[0] : use;
  if (!name.is_name()) {
    if (!has_sort) return nullptr;
    throw Error(name.span, "only a variable can stand before `:`", std::string(advice_on_colon));
  }
  for (Binding& binding : scope | std::views::reverse) {
    if (binding.name() != name.name) continue;
    const Term& declared = *binding.declaration.sort;
    if (!has_sort || is_same_sort(declared, use[1])) return &binding;
    const bool swallowed_more = !use[1].is_name() && !use[1].is(declared.name);
    throw wrong_sort(use, binding.declaration.name->span, text_of(declared), text_of(use[1]),
                     std::string(swallowed_more ? advice_on_colon : ""));
  }
  if (!has_sort) return nullptr;
  std::vector<std::string> declared;
  for (const Binding& binding : scope) declared.push_back(binding.name());
  throw undeclared(name, declared);
}

Error undeclared(const Term& name, const std::vector<std::string>& names) {
  return {name.span, fmt::format("the variable `{}` is not declared", name.name),
          suggest(name.name, names)};
}

Error wrong_sort(const Term& use, Span declaration, std::string_view declared,
                 std::string_view used, std::string advice) {
  return Error(Diagnostic{
      use.span,
      fmt::format("the variable `{}` has the sort `{}`, not `{}`", use[0].name, declared, used),
      std::move(advice),
      {{declaration, "it is declared here"}}});
}

std::optional<SortId> infinite_sort(const Term& sort) {
  if (sort.is("integer", 0) || sort.is("INTEGER", 0)) return Sorts::integers;
  if (sort.is("real", 0) || sort.is("REAL", 0)) return Sorts::numbers;
  return std::nullopt;
}

}  // namespace ensue::legacy
