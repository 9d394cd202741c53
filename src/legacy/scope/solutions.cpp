#include "legacy/scope/solutions.hpp"

#include <fmt/core.h>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

struct Solver {
  const Term& clause;
  const Constants& constants;
  absl::FunctionRef<void(const Term&)> visit;
  std::size_t tries = 0;

  void solve(std::size_t goal, const Substitution& known) {
    if (!clause.is(":-") || goal == clause.arguments.size()) {
      return visit(substituted(head_of(clause), known));
    }
    const Term list = constants.expand(substituted(clause[goal][1], known));
    if (!list.is_list()) {
      throw Error(clause[goal].span, fmt::format("`member` needs a list, not `{}`", text_of(list)));
    }
    tries += list.arguments.size();
    if (tries > limits::expression_size || goal > limits::nesting) {
      throw Error(clause.span, "this clause has too many solutions to go through");
    }
    for (const Term& item : list.arguments) {
      Substitution extended = known;
      if (match(clause[goal][0], item, extended)) solve(goal + 1, extended);
    }
  }
};

}  // namespace

const Term& head_of(const Term& clause) { return clause.is(":-") ? clause[0] : clause; }

void for_each_solution(const Term& clause, const Substitution& given, const Constants& constants,
                       absl::FunctionRef<void(const Term&)> visit) {
  Solver{clause, constants, visit}.solve(1, given);
}

}  // namespace ensue::legacy
