// Finds a sort for a place: an argument of a state, or of a term within it.
//
// The sort takes in all that stands there, the whole sort of each variable included, because the
// new language narrows a variable to what all of its places allow.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "legacy/convert/outline.hpp"

namespace ensue::legacy::convert {

struct Place {
  std::vector<const Term*> written;
  std::vector<Value> in_run = {};
};

class Places {
 public:
  /// Variables that a place confines to exactly their own sort are added to `confined`.
  Places(const Outline& outline, Glossary& glossary, const Terms& terms_of_run, bool trusts_run,
         std::set<const OutlineVariable*>& confined);

  /// Of a place whose written terms all have one functor and arity.
  Place argument(const Place& outer, std::size_t position) const;
  std::string sort_of(const Place& place);

 private:
  struct Found {
    SortSum sum;
    double size = 0;  ///< Infinite if the sort is.
  };

  Found find(const Place& place, bool may_confine);
  void add_sort(const SortText& sort, std::vector<SortText>& sorts) const;
  void add_numbers(const Place& place, std::vector<SortText>& sorts) const;
  void add_members(const Place& place, const std::vector<const Term*>& members, bool may_confine,
                   Found& found);
  const SortText* cover(const std::vector<SortText>& sorts,
                        const std::vector<const Term*>& members) const;

  /// Whether only the run can tell which numbers it stands for.
  bool is_computed(const Term& term) const;
  bool is_integer(const Term& number) const;
  bool is_within(SortId inner, SortId outer) const;
  bool is_within(const Term& term, SortId sort) const;
  /// All that a term may stand for; nothing if that is too much to go through.
  std::optional<std::vector<Value>> instances(const Term& term) const;

  const Outline& outline_;
  Glossary& glossary_;
  const Sorts& sorts_;
  Terms& terms_;
  const Terms& terms_of_run_;
  bool trusts_run_;
  std::set<const OutlineVariable*>& confined_;
};

}  // namespace ensue::legacy::convert
