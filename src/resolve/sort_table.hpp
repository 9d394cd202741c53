// What the resolver asks of sorts, beyond what a run needs: which terms they hold, and how they
// relate to the sorts that the modeller named.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/model.hpp"

namespace ensue::resolve {

class SortTable {
 public:
  explicit SortTable(Model& model) : sorts_(model.sorts), terms_(model.terms) {}

  void note_declared(SortId sort);

  /// The same sort for the same bounds.
  SortId range(std::int64_t first, std::int64_t last);
  SortId intersect(SortId a, SortId b);
  SortId unite(SortId a, SortId b);
  bool is_empty(SortId sort) const { return sorts_[sort].is_finite() && sorts_[sort].size == 0; }
  /// Two sorts that have elements, but none in common.
  bool are_apart(SortId a, SortId b);
  /// Whether it takes any term at all.
  bool is_open(SortId sort) const;

  /// The smallest declared sort that holds all of a finite one, or else that one itself.
  SortId cover(SortId sort) const;
  /// The same, for one value.
  SortId home(Value value);

  /// If the sort has terms of this form, what each of their arguments can be.
  std::optional<std::vector<SortId>> arguments(SortId sort, Symbol functor, std::size_t arity);

 private:
  using Forms = std::map<std::pair<Symbol, std::size_t>, std::vector<SortId>>;

  bool is_within(SortId inner, SortId outer) const;
  const Forms& compounds_in(SortId list);

  Sorts& sorts_;
  Terms& terms_;
  // The finite sorts that were declared. There may be thousands, but hardly thousands of large
  // ones.
  std::unordered_map<Value, std::vector<SortId>, ValueHash> small_by_element_;
  std::vector<SortId> large_;
  std::map<std::pair<std::int64_t, std::int64_t>, SortId> ranges_;
  std::map<std::pair<SortId, SortId>, SortId> unions_;
  std::unordered_map<Value, SortId, ValueHash> homes_;
  std::unordered_map<SortId, Forms> forms_;
};

/// "`x` is not in the sort `S`", with a guess at what was meant.
Diagnostic outside_sort(const Model& model, Value value, SortId sort, Span span);
/// The names that a sort's terms start with; of a large sort, those of the first thousands.
std::vector<std::string> functors_in(const Model& model, SortId sort);

}  // namespace ensue::resolve
