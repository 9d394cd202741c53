// The sorts that `sortdef` and `sort_element` define. A sort's name is a term and may have
// parameters, so each is built when it is first asked for.
#pragma once

#include <absl/functional/function_ref.h>

#include <unordered_map>
#include <vector>

#include "legacy/scope/constants.hpp"
#include "legacy/scope/expressions.hpp"

namespace ensue::legacy {

/// The variables that `cabin('D':deck, 'N':between(1, 2))` declares, each once.
std::vector<Declaration> template_variables(const Term& element);

class SortTable {
 public:
  /// The definitions are `sortdef` and `sort_element` entries. All arguments must outlive the
  /// table.
  SortTable(Model& model, Expressions& expressions, const Constants& constants,
            const std::vector<Term>& definitions);

  /// Throws an Error if it is undefined. Variables that it mentions must have values.
  SortId sort(const Term& name, Scope& scope);
  /// Like `sort`, but an infinite one is an Error too. `because` says why it must be finite.
  SortId finite_sort(const Declaration& declaration, Scope& scope, std::string_view because);
  /// The elements that the declaration's constraint allows.
  std::vector<Value> elements(const Declaration& declaration, SortId sort, Scope& scope);

  /// Visits each way to give the variables values, with those added to the scope.
  void for_each(Declarations declarations, Scope& scope, std::string_view because,
                absl::FunctionRef<void()> visit);

 private:
  /// The parts of a union. Single elements that follow each other share one list.
  struct Union {
    std::vector<SortId> parts;
    std::vector<Value> elements;
  };

  SortId build(Value name, Span use);
  SortId range(Value name, Span use);
  bool add_sortdef(const Term& sortdef, Value name, Union& all);
  bool add_sort_elements(const Term& clause, const Term& name, Union& all);
  void add_element(const Term& written, Scope& scope, Union& all);
  void add_part(SortId part, Union& all);
  bool bind_parameters(const Term& head, Value name, Scope& scope);
  SortId form(const Term& element, Scope& scope);
  void spend(std::size_t steps, Span where);

  Model& model_;
  Expressions& expressions_;
  const Constants& constants_;
  std::unordered_map<std::string, std::vector<const Term*>> definitions_;  ///< By functor.
  std::unordered_map<Value, SortId, ValueHash> known_;  ///< `none` while it is being built.
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace ensue::legacy
