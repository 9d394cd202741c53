#include "legacy/convert/outline.hpp"

#include <algorithm>
#include <cctype>

#include "legacy/convert/notation.hpp"
#include "legacy/convert/page.hpp"
#include "legacy/lt/connectives.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/scope/solutions.hpp"

namespace ensue::legacy::convert {
namespace {

using Shape = Formula::Shape;

// Thrown when a variable turns out to need its values, so that its entry is read afresh.
struct StartOver {};

class Outliner {
 public:
  Outliner(const Sources& sources, const Leadsto& file, Glossary& glossary)
      : sources_(sources),
        entries_(file.specification),
        model_(file.runs.front().model),
        run_(file.runs.front().name),
        glossary_(glossary),
        words_(glossary.words()) {}

  Outline run() && {
    for (const Term& entry : entries_.intervals) {
      for_each_solution(entry, {}, glossary_.written_out(), [&](const Term& head) {
        const IntervalEntry interval(glossary_.expand(head));
        add_entry(interval.variables, {entry.span},
                  [&](Statement& made) { return fill_interval(interval, made); });
      });
    }
    const std::vector<std::string> names = rule_names(entries_.rules);
    const std::size_t first_rule = outline_.statements.size();
    for (std::size_t i = 0; i < names.size(); ++i) {
      const RuleEntry rule(glossary_.expand(entries_.rules[i]));
      add_entry(rule.variables, {entries_.rules[i].span, name_in_run(names[i], run_)},
                [&](Statement& made) { return fill_rule(rule, made); });
    }
    name_rules(std::span(outline_.statements).subspan(first_rule));
    return std::move(outline_);
  }

 private:
  using Visit = absl::FunctionRef<void()>;

  // `fill` says whether the statement is worth keeping.
  void add_entry(const Term& variables, const Statement& blank,
                 absl::FunctionRef<bool(Statement&)> fill) {
    const std::size_t first = outline_.statements.size();
    enumerated_.clear();
    for (bool is_done = false; !is_done;) {
      try {
        Formula binder;
        scope_.clear();
        declare(declarations_in(variables), binder, false, [&] {
          Statement made = blank;
          made.antecedent = binder;
          for (const Binding& binding : scope_) {
            if (binding.value.is_definite()) made.enumerated.push_back(binding.name());
          }
          if (fill(made)) outline_.statements.push_back(std::move(made));
        });
        is_done = true;
      } catch (const StartOver&) {
        outline_.statements.erase(outline_.statements.begin() + static_cast<std::ptrdiff_t>(first),
                                  outline_.statements.end());
      }
    }
  }

  // The name of a rule keys its draws, so a rule that draws keeps the one that it runs under.
  void name_rules(std::span<Statement> rules) const {
    std::set<std::string> taken;
    std::vector<Statement*> free;
    for (Statement& rule : rules) {
      if (!rule.draws() || !taken.insert(rule.name).second) free.push_back(&rule);
    }
    for (Statement* rule : free) {
      const std::string label = label_before(sources_, entries_.comments, rule->span);
      const Term& entry = *std::ranges::lower_bound(entries_.rules, rule->span, {}, &Term::span);
      rule->name = claim(label.empty() ? rule_stem(entry) : label, taken);
    }
  }

  bool has_open_variable(const Term& term) const {
    return std::ranges::any_of(scope_, [&](const Binding& binding) {
      return !binding.value.is_definite() && mentions(term, binding.name());
    });
  }

  void need_values_in(const Term& term) {
    if (!has_open_variable(term)) return;
    for (const Binding& binding : scope_) {
      if (mentions(term, binding.name())) enumerated_.insert(binding.declaration.name);
    }
    throw StartOver();
  }

  // Visits once, or once for each value of the variables that need values. The others are added
  // to the binder meanwhile.
  void declare(Declarations declarations, Formula& binder, bool needs_sorts, Visit visit) {
    if (declarations.empty()) return visit();
    const Declaration& declared = declarations.front();
    const auto next = [&](Binding binding) {
      scope_.push_back(binding);
      const bool is_tested = declared.constraint != nullptr && binding.variable != none;
      if (is_tested) binder.constraints.push_back(resolve(*declared.constraint));
      declare(declarations.subspan(1), binder, needs_sorts, visit);
      if (is_tested) binder.constraints.pop_back();
      scope_.pop_back();
    };
    const bool is_enumerated = enumerated_.contains(declared.name);
    const bool is_dependent = declared.sort->is("between", 2) && !needs_sorts && !is_enumerated &&
                              has_open_variable(*declared.sort);
    if (!is_dependent) need_values_in(*declared.sort);
    const SortText sort =
        is_dependent ? SortText{glossary_.range_text(*declared.sort, scope_), Sorts::integers, true}
                     : glossary_.sort(*declared.sort, scope_);
    // Only here does the original order names.
    const bool orders_names = declared.constraint != nullptr &&
                              *comparison_of(*declared.constraint) < Op::equal &&
                              words_.model.sorts[sort.id].type >= Type::term;
    if (is_enumerated || orders_names) {
      for (const Value value : values_of(declared, sort.id)) next({declared, sort.id, value});
      return;
    }
    binder.variables.push_back(add_variable(declared.name->name, sort, is_dependent));
    next({declared, sort.id, {}, binder.variables.back()});
    binder.variables.pop_back();
  }

  std::vector<Value> values_of(Declaration declared, SortId sort) {
    Term constraint;
    if (declared.constraint != nullptr) {
      need_values_in(declared.bound());
      constraint = {declared.constraint->name,
                    {*declared.name, glossary_.expand_all(declared.bound(), scope_)}};
      declared.constraint = &constraint;
    }
    return words_.sorts.elements(declared, sort, scope_);
  }

  VariableId add_variable(const std::string& written, const SortText& sort, bool is_dependent) {
    std::string stem = word_from(written);
    stem[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(stem[0])));
    const auto is_taken = [&](const std::string& name) {
      return glossary_.taken().contains(name) ||
             std::ranges::any_of(scope_, [&](const Binding& binding) {
               return binding.variable != none && outline_.variables[binding.variable].name == name;
             });
    };
    std::string name = stem;
    for (int number = 1; is_taken(name); ++number) name = stem + std::to_string(number);
    words_.model.variables.push_back({name});
    outline_.variables.push_back({std::move(name), sort, is_dependent});
    return outline_.variables.size() - 1;
  }

  Term resolve(const Term& term) { return glossary_.resolve(term, scope_); }
  Time time_of(const Term& term) {
    return words_.expressions.time(glossary_.expand_all(term, scope_), scope_);
  }

  // Where values have taken the place of variables, `2 * 3` is better written 6.
  Term resolve_time(const Term& term) {
    Term resolved = resolve(term);
    if (find_within(resolved, std::mem_fn(&Term::is_wildcard)) != nullptr) {
      return resolved;
    }
    const Time time = time_of(term);
    return time.denominator() == 1 ? Term::of(time.value()) : resolved;
  }

  void add_formula(const Term& formula, Formula& whole, Statement* setter, bool positive = true) {
    if (!is_connective(formula)) {
      if (find_variable(formula, scope_) != nullptr) need_values_in(formula);
      const Shape shape = comparison_of(formula) ? Shape::comparison : Shape::atom;
      whole.parts.push_back({shape, resolve(formula), positive});
    } else if (formula.is("not")) {
      add_formula(formula[0], whole, setter, !positive);
    } else if (formula.is("and")) {
      for (const Term& member : formula.arguments) add_formula(member, whole, setter);
    } else if (formula.is("forall")) {
      Formula binder{Shape::forall};
      declare(declarations_in(formula[0]), binder, setter != nullptr, [&] {
        Formula& body = binder.variables.empty() ? whole : whole.parts.emplace_back(binder);
        add_formula(formula[1], body, setter);
      });
    } else {
      setter->chooses = true;
      Formula& choice = whole.parts.emplace_back(Formula{Shape::choice});
      for (const Outcome& outcome : outcomes_of(formula)) {
        Formula& branch = choice.parts.emplace_back();
        if (outcome.probability != nullptr) branch.term = resolve(*outcome.probability);
        add_formula(*outcome.formula, branch, setter);
      }
    }
  }

  bool fill_rule(const RuleEntry& entry, Statement& rule) {
    need_values_in(entry.delay);
    const Term& delay = entry.delay;
    for (const Term& part : delay.arguments) rule.delay.push_back(resolve_time(part));
    rule.timing = {time_of(delay[0]), time_of(delay[1]), time_of(delay[2]), time_of(delay[3])};
    if (entries_.global_lambda) {
      Scope empty;
      const Term lambda = glossary_.expand_all((*entries_.global_lambda)[0], empty);
      rule.timing = rule.timing.fixed_at(words_.expressions.time(lambda, empty));
    }
    add_formula(entry.antecedent, rule.antecedent, nullptr);
    add_formula(entry.consequent, rule.consequent, &rule);
    return true;
  }

  bool fill_interval(const IntervalEntry& entry, Statement& interval) {
    if (entry.from.is("maxinf", 0) || entry.to.is("mininf", 0)) return false;
    add_formula(entry.formula, interval.consequent, &interval);
    if (!entry.from.is("mininf", 0)) interval.from = resolve_time(entry.from);
    if (!entry.to.is("maxinf", 0)) interval.to = resolve_time(entry.to);
    if (!interval.from || !interval.to) {
      if (entry.period) interval.to.reset();
    } else if (entry.period) {
      interval.period = resolve_time(*entry.period);
    } else if (!has_open_variable(entry.from) && !has_open_variable(entry.to)) {
      interval.is_first_step =
          time_of(entry.from) == model_.start && time_of(entry.to) == model_.start + model_.step;
    }
    return true;
  }

  const Sources& sources_;
  const Specification& entries_;
  const Model& model_;
  const std::optional<Term>& run_;
  Glossary& glossary_;
  Vocabulary& words_;
  Outline outline_;
  Scope scope_;
  std::set<const Term*> enumerated_;  ///< By the names in their declarations.
};

}  // namespace

Outline outline_of(const Sources& sources, const Leadsto& file, Glossary& glossary) {
  Outline outline = Outliner(sources, file, glossary).run();
  for (const OutlineVariable& variable : outline.variables) glossary.taken().insert(variable.name);
  return outline;
}

}  // namespace ensue::legacy::convert
