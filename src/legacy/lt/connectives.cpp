#include "legacy/lt/connectives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>
#include <utility>

#include "base/diagnostic.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/scope/declarations.hpp"

namespace ensue::legacy {
namespace {

bool is_remainder(const Term& term) { return term.is("@", 1) && term[0].is("nil", 0); }

// What a formula is chiefly about: the functor of its first atom.
std::string subject(const Term& formula) {
  if (formula.is("not", 1)) return "not_" + subject(formula[0]);
  if (is_annotated(formula)) return subject(formula[0]);
  if (formula.arguments.empty() ||
      !(is_connective(formula) || formula.is_list() || formula.is("pxe") || formula.is("|"))) {
    std::string name = formula.name;
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ? "x" + name
                                                                                  : name;
  }
  if (formula.is("pxor", 3)) return subject(formula[1]);
  const bool is_first = formula.is("and") || formula.is_list();
  return subject(is_first ? formula[0] : formula.arguments.back());
}

}  // namespace

std::vector<Outcome> outcomes_of(const Term& pxor) {
  if (pxor.arguments.size() == 3) return {{&pxor[0], &pxor[1]}, {nullptr, &pxor[2]}};
  const auto is_outcome = [](const Term& term) { return term.is("pxe", 2); };
  if (pxor.arguments.size() != 1 || !pxor[0].is_list() || pxor[0].arguments.empty() ||
      !std::ranges::all_of(pxor[0].arguments, is_outcome)) {
    throw Error(pxor.span, "malformed `pxor`",
                "write `pxor(P, F1, F2)` or `pxor([pxe(P1, F1), ..., pxe(@nil, Fn)])`");
  }
  std::vector<Outcome> outcomes;
  for (const Term& pxe : pxor[0].arguments) {
    outcomes.push_back({is_remainder(pxe[0]) ? nullptr : &pxe[0], &pxe[1]});
  }
  if (std::ranges::stable_partition(outcomes, &Outcome::probability).size() > 1) {
    throw Error(pxor.span, "only one outcome of a `pxor` can take the remainder, `@nil`");
  }
  return outcomes;
}

bool is_connective(const Term& term) {
  if (term.arguments.empty()) return term.is("true") || term.is("false");
  return term.is("and") || term.is("not") || term.is("forall") || term.is("pxor") ||
         term.is("or") || term.is("exists") || term.is("implies");
}

void for_each_subformula(const Term& formula, absl::FunctionRef<void(const Term&)> visit) {
  visit(formula);
  if (!is_connective(formula)) return;
  if (formula.is("and")) {
    for (const Term& member : formula.arguments) for_each_subformula(member, visit);
  } else if (formula.is("forall", 2)) {
    for_each_subformula(formula[1], visit);
  } else if (formula.is("pxor")) {
    for (const Outcome& outcome : outcomes_of(formula))
      for_each_subformula(*outcome.formula, visit);
  } else if (formula.is("not", 1)) {
    for_each_subformula(formula[0], visit);
    if (is_connective(formula[0]) && !formula[0].is("not")) {
      throw Error(formula.span, fmt::format("`not({}(...))` is not supported", formula[0].name),
                  "`not` takes an atom or a comparison");
    }
  } else if (formula.is("not") || formula.is("forall")) {
    throw Error(formula.span, fmt::format("malformed `{}`", formula.name),
                "write `not(F)`, or `forall([x:Sort], F)`");
  } else {
    throw Error(formula.span, fmt::format("the connective `{}` is not supported", formula.name),
                formula.is("or") ? "write one rule for each alternative"
                                 : "a formula is made of atoms, `and`, `not` and `forall`");
  }
}

std::string rule_stem(const Term& rule) {
  const std::span parts = std::span(rule.arguments).last(3);
  const std::string cause = subject(parts[0]);
  const std::string effect = subject(parts[1]);
  return cause == effect ? "next_" + effect : fmt::format("{}_to_{}", cause, effect);
}

std::string name_in_run(const std::string& name, const std::optional<Term>& run) {
  return run ? fmt::format("{}@{}", name, text_of(*run)) : name;
}

std::vector<std::string> rule_names(const std::vector<Term>& rules) {
  std::vector<std::tuple<std::string, std::string, std::size_t>> ranked;
  ranked.reserve(rules.size());
  for (const Term& rule : rules) ranked.emplace_back(rule_stem(rule), text_of(rule), ranked.size());
  std::ranges::sort(ranked);
  std::vector<std::string> names(rules.size());
  std::set<std::string> taken;
  std::string_view previous;
  std::size_t count = 0;
  for (const auto& [name, text, position] : ranked) {
    if (name != std::exchange(previous, name)) count = 0;
    do {
      names[position] = ++count == 1 ? name : fmt::format("{}_{}", name, count);
    } while (!taken.insert(names[position]).second);
  }
  return names;
}

}  // namespace ensue::legacy
