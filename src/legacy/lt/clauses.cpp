#include "legacy/lt/clauses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "legacy/lt/connectives.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

// How one declared variable gets its values.
struct Treatment {
  /// Why its sort must be finite; empty if it need not be.
  std::string_view finite_because;
  bool is_enumerated = false;
  /// Whether it ranges over its sort, and so needs no atom to bind it.
  bool ranges = false;
};

// Splits an entry into one clause for each value of the variables that must be enumerated.
class Instances {
 public:
  using Visit = absl::FunctionRef<void(Scope& scope, std::vector<ExprId> constraints)>;

  Instances(Vocabulary& words, const Term& variables)
      : words_(words),
        declarations_(declarations_in(variables)),
        treatments_(declarations_.size()) {
    if (declarations_.size() > limits::nesting) {
      throw Error(variables.span, fmt::format("more than {} variables at once", limits::nesting));
    }
  }

  void let_all_range(std::string_view because) {
    for (Treatment& treatment : treatments_) treatment = {because, false, true};
  }

  void enumerate_those_in(const Term& term, std::string_view because) {
    for (const std::size_t i : used_in(term, declarations_.size()))
      treatments_[i] = {because, true, true};
  }

  void examine(const Term& formula, bool is_antecedent) {
    std::vector<bool> is_met(declarations_.size());
    for_each_subformula(formula, [&](const Term& part) {
      if (part.is("forall", 2)) {
        examine_forall(part, is_antecedent && can_engine_quantify(part, is_met));
      } else if (part.is_name() || is_annotated(part)) {
        for (const std::size_t i : used_in(part.is_name() ? part : part[0], declarations_.size())) {
          treatments_[i] = {"it stands for a whole atom", true, treatments_[i].ranges};
        }
      } else if (!is_connective(part)) {
        for (const std::size_t i : used_in(part, declarations_.size())) is_met[i] = true;
      }
    });
  }

  const Quantified& quantified() const { return quantified_; }

  void for_each(Visit visit) {
    follow_dependencies();
    Scope scope;
    declare(scope, visit);
  }

 private:
  std::vector<std::size_t> used_in(const Term& term, std::size_t before) const {
    std::vector<std::size_t> used;
    for (std::size_t i = 0; i < before; ++i) {
      if (mentions(term, declarations_[i].name->name)) used.push_back(i);
    }
    return used;
  }

  void examine_forall(const Term& forall, bool is_quantified) {
    constexpr std::string_view because = "a `forall` depends on it";
    if (is_quantified) quantified_.push_back(&forall);
    for (const Declaration& inner : declarations_in(forall[0])) {
      enumerate_those_in(*inner.sort, because);
      if (inner.constraint == nullptr) continue;
      for (const std::size_t i : used_in(inner.bound(), declarations_.size())) {
        treatments_[i] = {because, treatments_[i].is_enumerated || !is_quantified, true};
      }
    }
  }

  // Written out, `forall([b:agent \= a], ...)` would grow with the square of the agents.
  bool can_engine_quantify(const Term& forall, const std::vector<bool>& is_met) const {
    const std::vector<Declaration> locals = declarations_in(forall[0]);
    if (locals.size() != 1 || locals[0].constraint == nullptr) return false;
    const Declaration& local = locals[0];
    const std::vector<std::size_t> others = used_in(local.bound(), declarations_.size());
    bool is_plain = true;
    for_each_subformula(forall[1], [&](const Term& part) {
      is_plain = is_plain && !part.is("forall") && !part.is_name() && !is_annotated(part);
    });
    const auto is_bound = [&](std::size_t i) {
      return is_met[i] || std::ranges::count(others, i) > 0;
    };
    return is_plain && !others.empty() && can_engine_test(local, others) &&
           std::ranges::all_of(used_in(forall[1], declarations_.size()), is_bound);
  }

  // The engine orders only numbers, whereas a constraint orders names too.
  bool can_engine_test(const Declaration& declaration,
                       const std::vector<std::size_t>& others) const {
    const auto is_numeric = [&](std::size_t i) { return declarations_[i].sort->is("between", 2); };
    return *comparison_of(*declaration.constraint) >= Op::equal ||
           (declaration.sort->is("between", 2) && std::ranges::all_of(others, is_numeric));
  }

  void follow_dependencies() {
    constexpr std::string_view because = "another declaration depends on it";
    for (std::size_t i = declarations_.size(); i-- > 0;) {
      for (const std::size_t used : used_in(*declarations_[i].sort, i)) {
        treatments_[used] = {because, true, true};
      }
      if (declarations_[i].constraint == nullptr) continue;
      treatments_[i] = {"it has a constraint", treatments_[i].is_enumerated, true};
      const std::vector<std::size_t> others = used_in(declarations_[i].bound(), i);
      const bool needs_values =
          treatments_[i].is_enumerated || !can_engine_test(declarations_[i], others);
      for (const std::size_t used : others) {
        treatments_[used] = {because, needs_values || treatments_[used].is_enumerated, true};
      }
    }
  }

  bool is_tested_by_engine(std::size_t i) const {
    return declarations_[i].constraint != nullptr &&
           std::ranges::any_of(used_in(declarations_[i].bound(), i),
                               [&](std::size_t used) { return !treatments_[used].is_enumerated; });
  }

  void declare(Scope& scope, Visit visit) {
    const std::size_t i = scope.size();
    if (i == declarations_.size()) return finish(scope, visit);
    const Declaration& declaration = declarations_[i];
    const Treatment& treatment = treatments_[i];
    SortTable& sorts = words_.sorts;
    SortId sort = treatment.finite_because.empty()
                      ? sorts.sort(*declaration.sort, scope)
                      : sorts.finite_sort(declaration, scope, treatment.finite_because);
    std::vector<Value> values{Value()};
    if (treatment.is_enumerated) {
      values = sorts.elements(declaration, sort, scope);
    } else if (declaration.constraint != nullptr && !is_tested_by_engine(i)) {
      const std::vector<Value> allowed = sorts.elements(declaration, sort, scope);
      sort = words_.model.sorts.list(words_.model.sorts[sort].name, allowed);
    }
    for (const Value value : values) {
      scope.push_back({declaration, sort, value, none, treatment.ranges});
      declare(scope, visit);
      scope.pop_back();
    }
  }

  // An enumerated variable stays a variable, of a sort with one element, so that messages name its
  // value and each value has draws of its own.
  void finish(Scope scope, Visit visit) {
    Model& model = words_.model;
    std::vector<ExprId> constraints;
    for (std::size_t i = 0; i < scope.size(); ++i) {
      Binding& binding = scope[i];
      const SortId sort =
          binding.value.is_definite()
              ? model.sorts.list(model.sorts[binding.sort].name, {&binding.value, 1})
              : binding.sort;
      binding.variable = static_cast<VariableId>(model.variables.size());
      model.variables.push_back({binding.name(), sort, binding.declaration.name->span});
      if (!is_tested_by_engine(i)) continue;
      Scope so_far(scope.begin(), scope.begin() + static_cast<std::ptrdiff_t>(i) + 1);
      constraints.push_back(words_.expressions.comparison(*binding.declaration.constraint, so_far));
    }
    visit(scope, std::move(constraints));
  }

  Vocabulary& words_;
  std::vector<Declaration> declarations_;
  std::vector<Treatment> treatments_;
  Quantified quantified_;
};

// In the order of their first use, so that the order of the declarations changes no draw.
std::vector<VariableId> variables_of(const Scope& scope, const Term& formula) {
  std::vector<VariableId> ordered;
  const auto add = [&](const Binding& binding) {
    if (std::ranges::count(ordered, binding.variable) == 0) ordered.push_back(binding.variable);
  };
  find_within(formula, [&](const Term& part) {
    for (const Binding& binding : scope) {
      if (part.is(binding.name(), 0)) add(binding);
    }
    return false;
  });
  std::ranges::for_each(scope, add);
  return ordered;
}

Timing timing_of(Vocabulary& words, const Term& delay, Scope& scope) {
  const auto part = [&](std::size_t i) { return words.expressions.time(delay[i], scope); };
  const Timing timing{part(0), part(1), part(2), part(3)};
  if (const std::string objection = timing.objection(); !objection.empty()) {
    throw Error(delay.span,
                fmt::format("invalid delay efgh({},{},{},{}): {}", timing.e.text(), timing.f.text(),
                            timing.g.text(), timing.h.text(), objection));
  }
  return timing;
}

bool has_pxor(const Term& formula) {
  bool found = false;
  for_each_subformula(formula,
                      [&](const Term& part) { found |= is_connective(part) && part.is("pxor"); });
  return found;
}

// Returns false if the range is known to be empty.
bool set_times(Vocabulary& words, const IntervalEntry& entry, Scope& scope, Setting& setting) {
  Expressions& expressions = words.expressions;
  const auto is_known = [&](const Term& term) {
    return std::ranges::none_of(scope, [&](const Binding& b) { return mentions(term, b.name()); });
  };
  if (entry.period && is_known(*entry.period) && expressions.time(*entry.period, scope) <= 0) {
    throw Error(entry.period->span, "a period must be above 0");
  }
  if (entry.from.is("maxinf", 0) || entry.to.is("mininf", 0)) return false;
  if (!entry.from.is("mininf", 0)) setting.from = expressions.exact_number(entry.from, scope);
  if (!entry.to.is("maxinf", 0)) setting.to = expressions.exact_number(entry.to, scope);
  if (setting.from == none || setting.to == none) {
    // Repeats of a range that is open at either end cover all that follows.
    if (entry.period) setting.to = none;
    return true;
  }
  if (entry.period) setting.period = expressions.exact_number(*entry.period, scope);
  return !is_known(entry.from) || !is_known(entry.to) ||
         expressions.time(entry.from, scope) < expressions.time(entry.to, scope);
}

}  // namespace

void add_rule(Vocabulary& words, const RuleEntry& entry, const RuleName& name,
              std::optional<Time> lambda) {
  const std::size_t first_node = words.model.exprs.size();
  const bool chooses = has_pxor(entry.consequent);
  Instances instances(words, entry.variables);
  instances.enumerate_those_in(entry.delay, "it occurs in the delay");
  instances.examine(entry.antecedent, true);
  instances.examine(entry.consequent, false);
  instances.for_each([&](Scope& scope, std::vector<ExprId> literals) {
    // GCC 12 destroys a nested aggregate twice if a later initialiser throws.
    const Timing timing = timing_of(words, entry.delay, scope);
    Rule rule{{.variables = variables_of(scope, entry.antecedent), .span = entry.span}, timing};
    if (lambda) rule.timing = rule.timing.fixed_at(*lambda);
    rule.name = chooses || rule.timing.e < rule.timing.f ? name.by_content : name.by_place;
    Formulas formulas(words, scope, rule, first_node, instances.quantified());
    formulas.add_conditions(entry.antecedent, literals);
    rule.condition =
        words.expressions.apply(Op::conjunction, std::move(literals), entry.antecedent.span);
    formulas.add_effects(entry.consequent);
    for (const Binding& binding : scope) {
      if (binding.is_bound) continue;
      throw Error(binding.declaration.name->span,
                  fmt::format("the antecedent does not bind the variable `{}`", binding.name()),
                  "use it in an atom of the antecedent, or remove its declaration");
    }
    if (!rule.effects.empty()) words.model.rules.push_back(std::move(rule));
  });
}

void add_interval(Vocabulary& words, const IntervalEntry& entry, const std::string& name) {
  if (has_pxor(entry.formula)) {
    throw Error(entry.formula.span, "`pxor` can only stand in the consequent of a rule");
  }
  const std::size_t first_node = words.model.exprs.size();
  Instances instances(words, entry.variables);
  instances.let_all_range("an interval goes through all of its values");
  instances.examine(entry.formula, false);
  instances.for_each([&](Scope& scope, std::vector<ExprId> constraints) {
    Setting setting{
        {.name = name, .variables = variables_of(scope, entry.formula), .span = entry.span},
        Setting::When::interval};
    setting.condition =
        words.expressions.apply(Op::conjunction, std::move(constraints), entry.span);
    Formulas(words, scope, setting, first_node).add_effects(entry.formula);
    if (!set_times(words, entry, scope, setting)) {
      words.model.warnings.push_back({entry.span,
                                      "this range is empty, so it sets nothing",
                                      "a range includes its start but not its end",
                                      {},
                                      Severity::warning});
    } else if (!setting.effects.empty()) {
      words.model.settings.push_back(std::move(setting));
    }
  });
}

}  // namespace ensue::legacy
