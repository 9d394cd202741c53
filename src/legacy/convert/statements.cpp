#include "legacy/convert/statements.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "legacy/convert/notation.hpp"

namespace ensue::legacy::convert {
namespace {

using Texts = std::vector<std::string>;

template <class AnyFormula, class Visit>
void for_each_term(AnyFormula& formula, const Visit& visit) {
  for_each_part(formula, [&](auto& part) {
    if (part.term) visit(*part.term);
    std::ranges::for_each(part.constraints, visit);
  });
}

std::size_t count_uses(const Formula& formula, VariableId variable) {
  std::size_t uses = 0;
  for_each_term(formula, [&](const Term& term) {
    find_within(term, [&](const Term& part) {
      uses += part.is_wildcard() && part.number == Value::term(variable) ? 1 : 0;
      return false;
    });
  });
  return uses;
}

// Returns whether the variable stood in the term, outside arithmetic.
bool make_anonymous(Term& term, VariableId variable) {
  if (term.is_wildcard() && term.number == Value::term(variable)) term.name = "_";
  if (term.is_wildcard()) return term.name == "_" && term.number == Value::term(variable);
  return !is_evaluated(term) && std::ranges::any_of(term.arguments, [&](Term& part) {
    return make_anonymous(part, variable);
  });
}

// Where every change comes at the start of a step, looking back over one step is a pure delay.
bool keeps_to_steps(const Context& context) {
  const Model& model = context.file.runs.front().model;
  const History& history = context.history;
  bool keeps =
      context.trusts_run && std::ranges::all_of(model.rules, [&](const Rule& rule) {
        const auto is_whole = [&](Time time) { return (time / model.step).denominator() == 1; };
        const Timing& t = rule.timing;
        return t.e == t.f && is_whole(t.e) && is_whole(t.g) && is_whole(t.h);
      });
  const auto is_on_step = [&](Tick tick) {
    return tick == history.clock.end || (tick - history.clock.start) % history.clock.step == 0;
  };
  for (const History::Atom& atom : history.atoms()) {
    history.for_each_range(atom, [&](const History::Range& range) {
      keeps = keeps && is_on_step(range.from) && is_on_step(range.to);
    });
  }
  return keeps;
}

// The term that all rules have for g, if that is the step; otherwise the step as a number.
Term step_term(const Context& context) {
  const Time step = context.file.runs.front().model.step;
  const Term* shared = nullptr;
  bool is_shared = true;
  for (const Statement& rule : context.outline.statements) {
    if (!rule.is_rule()) continue;
    if (shared == nullptr) shared = &rule.delay[2];
    is_shared = is_shared && rule.timing.g == step && rule.delay[2] == *shared;
  }
  if (shared != nullptr && is_shared) return *shared;
  Term rounded = Term::of(step.value());
  if (Time::of(rounded.number) == step) return rounded;
  return {
      "/",
      {Term::of(Value::integer(step.numerator())), Term::of(Value::integer(step.denominator()))}};
}

class Writer {
 public:
  explicit Writer(const Context& context)
      : context_(context),
        variables_(context.outline.variables),
        step_(step_term(context)),
        keeps_to_steps_(keeps_to_steps(context)) {}

  std::string text_of(const Statement& statement) const {
    const std::string consequent = conjunction(statement.consequent, true);
    if (consequent.empty()) return "# An entry that only set closed-world atoms false is left out.";
    return statement.is_rule() ? rule(statement, consequent) : input(statement, consequent);
  }

 private:
  std::string membership(VariableId id) const {
    return fmt::format("{} in {}", variables_[id].name, variables_[id].sort.text);
  }
  bool is_confined(VariableId id) const {
    return context_.states.confined.contains(&variables_[id]);
  }

  std::string side(const Term& term, bool is_ordering) const {
    if (is_ordering) return arithmetic_text(term);
    const bool is_stranger = term.is_name() && !context_.glossary.is_element(term.name);
    return is_stranger ? fmt::format("\"{}\"", term.name) : term_text(term);
  }

  std::string comparison(const Term& term) const {
    static const std::map<Op, std::string_view> signs{
        {Op::less, "<"},           {Op::less_equal, "<="}, {Op::greater, ">"},
        {Op::greater_equal, ">="}, {Op::identical, "="},   {Op::not_equal, "!="}};
    const Op op = *comparison_of(term);
    return fmt::format("{} {} {}", side(term[0], op < Op::equal), signs.at(op),
                       side(term[1], op < Op::equal));
  }

  void add_constraints(const Formula& binder, Texts& texts) const {
    for (const Term& constraint : binder.constraints) texts.push_back(comparison(constraint));
  }

  std::string for_all(const Formula& formula, bool is_set) const {
    std::string body = conjunction(formula, is_set);
    if (body.empty()) return body;
    Texts binders;
    Texts constraints;
    for (const VariableId id : formula.variables) binders.push_back(membership(id));
    add_constraints(formula, constraints);
    if (!constraints.empty()) {
      const std::string premise = joined(constraints, " & ");
      body = is_set ? fmt::format("if {} then {}", premise, body) : premise + " => " + body;
    }
    return fmt::format("forall {}: {}", joined(binders, ", "), body);
  }

  std::string choice(const Formula& formula) const {
    Texts branches;
    for (const Formula& branch : formula.parts) {
      std::string effects = conjunction(branch, true);
      if (effects.empty() && !branch.term) continue;
      // It sets nothing, but must keep its share.
      if (effects.empty()) effects = "if false then " + conjunction(branch, true, true);
      branches.push_back((branch.term ? arithmetic_text(*branch.term) : "else") + ": " + effects);
    }
    return branches.empty() ? "" : "choose(" + joined(branches, ", ") + ')';
  }

  // Setting a closed-world atom false does nothing in an .lt file, but would now be a conflict.
  void add_literals(const Formula& formula, bool is_set, bool keeps_all, Texts& texts) const {
    for (const Formula& part : formula.parts) {
      std::string text;
      if (part.shape == Formula::Shape::forall) {
        text = for_all(part, is_set);
        if (!text.empty()) text = fmt::format("({})", text);
      } else if (part.shape == Formula::Shape::choice) {
        text = choice(part);
      } else if (part.shape == Formula::Shape::comparison) {
        text = part.positive ? comparison(*part.term) : "not (" + comparison(*part.term) + ')';
      } else if (part.positive || !is_set || keeps_all ||
                 !context_.states.by_name.at(part.term->name).is_closed) {
        text = (part.positive ? "" : "not ") + term_text(*part.term);
      }
      if (!text.empty()) texts.push_back(std::move(text));
    }
  }

  std::string conjunction(const Formula& formula, bool is_set, bool keeps_all = false) const {
    Texts literals;
    add_literals(formula, is_set, keeps_all, literals);
    const bool is_lone_forall = literals.size() == 1 && literals[0].starts_with("(forall ");
    return is_lone_forall ? literals[0].substr(1, literals[0].size() - 2) : joined(literals, " & ");
  }

  std::string input(const Statement& interval, const std::string& consequent) const {
    std::string text = "input";
    if (interval.from) text += " from " + arithmetic_text(*interval.from);
    if (interval.to) text += " to " + arithmetic_text(*interval.to);
    if (interval.period) text += " every " + arithmetic_text(*interval.period);
    if (interval.is_first_step && interval.from->is_number() &&
        (*interval.to == step_ || (interval.to->is_number() && step_.is_number()))) {
      text = "initially";
    }
    Texts bindings;
    for (const VariableId id : interval.antecedent.variables) bindings.push_back(membership(id));
    add_constraints(interval.antecedent, bindings);
    text += ": " + consequent;
    return wrapped(bindings.empty() ? text : text + " for " + joined(bindings, ", "), "  ");
  }

  // The delay, if the rule does no more than shift what it sees.
  std::optional<Term> pure_delay(const Statement& rule) const {
    const std::vector<Term>& delay = rule.delay;
    if (delay[0] != delay[1]) return std::nullopt;
    if (rule.timing.is_pure_delay() && delay[2].is_number() && delay[3].is_number())
      return delay[0];
    if (!keeps_to_steps_ || rule.chooses || delay[2] != step_ || delay[3] != step_) {
      return std::nullopt;
    }
    if (!delay[0].is_number()) return Term{"+", {delay[0], step_}};
    if (rule.timing.e == 0) return step_;
    if (!step_.is_number()) return Term{"+", {delay[0], step_}};
    return Term::of((rule.timing.e + rule.timing.g).value());
  }

  std::string arrow(const Statement& rule, const std::optional<Term>& shift) const {
    if (shift) return *shift == step_ ? "->" : "->[" + arithmetic_text(*shift) + ']';
    Texts times;
    std::ranges::transform(rule.delay, std::back_inserter(times), arithmetic_text);
    return "->[" + joined(times, ", ") + ']';
  }

  std::string antecedent(const Statement& rule, bool is_pure_delay) const {
    Formula formula = rule.antecedent;
    Texts memberships;
    for (const VariableId id : formula.variables) {
      const std::size_t uses = count_uses(formula, id);
      const bool is_alone = uses == 1 && count_uses(rule.consequent, id) == 0;
      // Under any other timing, each value has stretches of its own.
      const bool is_anonymous = is_alone && is_pure_delay && is_confined(id) &&
                                std::ranges::any_of(formula.parts, [&](Formula& part) {
                                  return part.shape == Formula::Shape::atom && part.positive &&
                                         make_anonymous(*part.term, id);
                                });
      if (!is_anonymous && (is_alone || uses == 0 || !is_confined(id))) {
        memberships.push_back(membership(id));
      }
    }
    Texts literals;
    add_literals(formula, false, false, literals);
    literals.insert(literals.end(), memberships.begin(), memberships.end());
    add_constraints(formula, literals);
    return literals.empty() ? "true" : joined(literals, " & ");
  }

  std::string rule(const Statement& rule, const std::string& consequent) const {
    if (rule.chooses && rule.timing.is_pure_delay()) {
      throw Error(rule.span,
                  fmt::format("cannot convert {}: its `pxor` draws once for each stretch, but "
                              "under a pure delay `choose` draws at every step",
                              rule.title()),
                  "give the rule a duration g or h above 0");
    }
    const std::optional<Term> shift = pure_delay(rule);
    const std::string head =
        "rule " + (word_from(rule.name) == rule.name ? rule.name : name_text(rule.name)) + ':';
    const std::string cause = antecedent(rule, shift.has_value());
    const std::string effect = arrow(rule, shift) + ' ' + consequent;
    const std::string body = cause + ' ' + effect;
    if (head.size() + 1 + body.size() <= line_width) return head + ' ' + body;
    if (2 + body.size() <= line_width) return head + "\n  " + body;
    return head + '\n' + wrapped("  " + cause, "  ") + '\n' + wrapped("  " + effect, "     ");
  }

  const Context& context_;
  const std::vector<OutlineVariable>& variables_;
  Term step_;
  bool keeps_to_steps_;
};

}  // namespace

std::vector<Passage> preamble_of(const Context& context) {
  const Specification& entries = context.file.specification;
  const Model& model = context.file.runs.front().model;
  const auto value = [&](const std::optional<Term>& entry, Time otherwise) {
    Scope scope;
    if (!entry) return otherwise.text();
    return arithmetic_text(context.glossary.resolve(context.glossary.expand((*entry)[0]), scope));
  };
  const Term step = step_term(context);
  std::vector<Passage> passages{
      {model.time_span,
       fmt::format("time from {} to {} step {}", value(entries.start_time, model.start),
                   value(entries.end_time, model.end), arithmetic_text(step))}};
  if (const std::optional<Term>& lambda = entries.global_lambda) {
    passages.push_back({lambda->span, "delay lambda " + value(lambda, 0)});
  }
  const bool needs_truncate = std::ranges::any_of(
      std::array{&entries.rules, &entries.intervals, &entries.constants},
      [](const std::vector<Term>* all) { return std::ranges::any_of(*all, truncates); });
  if (needs_truncate) passages.push_back({{}, std::string(truncate_function)});
  std::ranges::move(context.glossary.declarations(step), std::back_inserter(passages));
  return passages;
}

std::vector<Passage> statements_of(const Context& context) {
  const Writer writer(context);
  std::vector<Passage> passages;
  passages.reserve(context.outline.statements.size());
  for (const Statement& statement : context.outline.statements) {
    std::string text = writer.text_of(statement);
    const bool is_first = passages.empty() || passages.back().span != statement.span;
    if (is_first && !statement.enumerated.empty()) {
      text.insert(0, fmt::format("# Written out for each value of {}.\n",
                                 joined(statement.enumerated, " and ")));
    }
    passages.push_back({statement.span, std::move(text)});
  }
  return passages;
}

}  // namespace ensue::legacy::convert
