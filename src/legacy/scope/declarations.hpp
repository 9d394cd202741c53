// The variables of the old formats. They are ordinary names that a declaration has singled out.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "legacy/prolog/term.hpp"
#include "model/expr.hpp"

namespace ensue::legacy {

/// What `<`, `=<`, `lt` and the like stand for. `\=` is Op::not_equal, the opposite of identical.
std::optional<Op> comparison_of(const Term& term);

/// Whether it is `name:Sort`.
bool is_annotated(const Term& term);

/// `x:Sort` or `x:Sort < Bound`, as a view of that term.
struct Declaration {
  const Term* name;
  const Term* sort;
  const Term* constraint = nullptr;  ///< The whole comparison.

  const Term& bound() const { return (*constraint)[1]; }
};

using Declarations = std::span<const Declaration>;

std::optional<Declaration> declaration_of(const Term& term);
/// Throws an Error unless it is a list of declarations of different names.
std::vector<Declaration> declarations_in(const Term& list);

/// A variable in scope. Either it is enumerated while loading and has a value, or the engine binds
/// it during the run.
struct Binding {
  Declaration declaration;
  SortId sort = Sorts::anything;
  Value value = {};
  VariableId variable = none;
  /// False until the antecedent, read from left to right, has given it a value.
  bool is_bound = true;

  const std::string& name() const { return declaration.name->name; }
};

/// Later bindings hide earlier ones.
using Scope = std::vector<Binding>;

/// The variable that `x` or `x:Sort` stands for, if any. Throws an Error for a `:` that does not
/// repeat a declaration.
Binding* find_variable(const Term& use, Scope& scope);

/// The refusals of `x:Sort` where `x` is not among the names, or was declared with another sort.
Error undeclared(const Term& name, const std::vector<std::string>& names);
Error wrong_sort(const Term& use, Span declaration, std::string_view declared,
                 std::string_view used, std::string advice = {});

/// The built-in infinite sort of that name, if there is one.
std::optional<SortId> infinite_sort(const Term& sort);

}  // namespace ensue::legacy
