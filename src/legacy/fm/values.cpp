// The part of Translator for terms, arithmetic and aggregates.
//
// A function is computed where its arguments are numbers, and is otherwise just a term: so
// `level(abs(x))` is arithmetic, and `did(sign(contract))` is not.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/spelling.hpp"
#include "legacy/fm/translator.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

bool is_unsupported(const Term& term) {
  return !term.is_name() &&
         (term.is("pareto_distance") || term.is("nash_distance") || term.is("epp_distance"));
}

}  // namespace

bool Translator::is_numeric(ExprId id) const { return model_[id].type != Type::term; }

std::pair<Symbol, std::vector<ExprId>> Translator::parts_of(ExprId id) {
  const Expr node = model_[id];
  if (node.op == Op::compound) return {node.ref, node.operands};
  if (!node.constant.is(Kind::term)) return {};
  std::vector<ExprId> parts;
  for (const Value x : model_.terms.arguments(node.constant))
    parts.push_back(constant(x, node.span));
  return {model_.terms.functor(node.constant), parts};
}

bool Translator::is_formula(Phrase phrase) {
  constexpr auto words =
      std::to_array<std::string_view>({"true", "false", "not", "and", "or", "implies", "imp",
                                       "forall", "all", "exists", "ex", "holds", "|=", "itef"});
  phrase = names_.resolve(phrase);
  return phrase.variable == none &&
         (std::ranges::count(words, phrase->name) > 0 || comparison_of(*phrase.term) ||
          names_.is_defined(*phrase.term));
}

ExprId Translator::data(Phrase phrase) {
  const Level level(*this, phrase->span);
  const Span span = phrase->span;
  phrase = names_.resolve(phrase);
  const Term& term = *phrase.term;
  if (phrase.variable != none) return use(phrase.variable, span);
  if (term.is_number()) return constant(term.number, span);
  if (term.is("last_interval", 0)) return add(Op::last_interval, {}, span);
  if (is_unsupported(term)) {
    throw Error(span, fmt::format("`{}`, which the original had for one study, is not supported",
                                  term.name));
  }
  if (term.is("case", 3) && is_formula(phrase[0])) {
    const ExprId then = data(phrase[1]);
    return choice(phrase[0], then, data(phrase[2]), term.span);
  }
  if (term.is("sum", 2) || term.is("closure", 4)) {
    // `sum(x:real, y:real)` with both in sight is a term.
    const bool is_new = is_annotated(term[0]) &&
                        std::ranges::count(Names::visible(phrase.frame), term[0][0].name) == 0;
    const bool declares = is_annotated(term[0]) ? is_new || term.is("closure")
                                                : Names::is_declaration(term[0]) ||
                                                      names_.resolve(phrase[0])->is_list();
    if (declares) return aside([&] { return aggregate(phrase); });
  }
  Expr compound{Op::compound, Type::term, model_.terms.symbol(term.name)};
  compound.span = term.arguments.empty() ? span : term.span;
  for (std::size_t i = 0; i < phrase.size(); ++i) compound.operands.push_back(data(phrase[i]));
  if (const auto computed = arithmetic(phrase, compound.operands)) return *computed;
  return add(std::move(compound));
}

// An atom's own functor is never a function: `log(3)` and `end(2)` are atoms like any other.
ExprId Translator::atom(Phrase phrase) {
  phrase = names_.resolve(phrase);
  latest_frame_ = phrase.frame;
  if (phrase.variable != none || phrase->is_number()) return data(phrase);
  Expr compound{Op::compound, Type::term, model_.terms.symbol(phrase->name)};
  compound.span = phrase->span;
  for (std::size_t i = 0; i < phrase.size(); ++i) compound.operands.push_back(data(phrase[i]));
  return add(std::move(compound));
}

std::optional<ExprId> Translator::arithmetic(Phrase phrase, const std::vector<ExprId>& operands) {
  const Term& term = *phrase.term;
  if (operands.empty() || !std::ranges::all_of(operands, [&](ExprId x) { return is_numeric(x); })) {
    return std::nullopt;
  }
  if (term.is("begin", 1)) return add(Op::interval_begin, operands, term.span);
  if (term.is("end", 1)) return add(Op::interval_end, operands, term.span);
  if (term.is("interval", 1)) return add(Op::interval_of, operands, term.span);
  std::optional<Expr> operation = operation_of(term);
  if (!operation) return std::nullopt;
  if (operation->op != Op::call) return add(operation->op, operands, term.span);
  operation->type = Type::real;
  operation->operands = operands;
  return add(std::move(*operation));
}

ExprId Translator::number(Phrase phrase) {
  const ExprId id = data(phrase);
  if (is_numeric(id)) return id;
  // The blame goes to the innermost part that is no number.
  phrase = names_.resolve(phrase);
  const Term& term = *phrase.term;
  if (phrase.variable != none) {
    throw Error(term.span, fmt::format("`{}` is not a number: its sort is `{}`",
                                       phrase.frame->name->name, phrase.frame->sort));
  }
  if (term.is("case", 3) && !is_formula(phrase[0])) formula(phrase[0], true);
  if (operation_of(term) || term.is("begin", 1) || term.is("end", 1) || term.is("interval", 1)) {
    for (std::size_t i = 0; i < phrase.size(); ++i) number(phrase[i]);
  }
  std::vector<std::string> known = Names::visible(phrase.frame);
  known.insert(known.end(),
               {"last_interval", "begin", "end", "interval", "case", "sum", "closure"});
  std::erase(known, term.name);
  throw Error(term.span, fmt::format("`{}` is not a number", text_of(term)),
              term.is("time", 1) ? "`time(...)` stands only as the time of a state; `begin(...)` "
                                   "gives a clock time"
                                 : suggest(term.name, known));
}

ExprId Translator::choice(Phrase condition, ExprId then, ExprId otherwise, Span span) {
  const ExprId test = aside([&] { return formula(condition, true); });
  const Type type = model_[then].type == model_[otherwise].type ? model_[then].type : Type::any;
  return add(
      {.op = Op::conditional, .type = type, .operands = {test, then, otherwise}, .span = span});
}

// sum(Declarations, Term) or closure(Declarations, Initial, acc:Sort, Next).
ExprId Translator::aggregate(Phrase phrase) {
  const Span span = phrase->span;
  const bool is_sum = phrase->is("sum");
  const ExprId initial = is_sum ? none : data(phrase[1]);
  const Binder binder = open(phrase, 1);
  for (const Binder::Entry& entry : binder.entries) {
    if (!locals_[entry.variable].is_unbounded) continue;
    throw Error(
        entry.declared.annotated->span,
        fmt::format("`{}` cannot run over the infinite sort `{}`", phrase->name, entry.frame->sort),
        "use `interval`, `between(Low, High)`, 'TRACE' or a sort of your own");
  }
  Expr node{
      .op = is_sum ? Op::sum : Op::fold, .type = is_sum ? Type::real : Type::any, .span = span};
  const Frame* frame = binder.frame;
  if (!is_sum) {
    if (!is_annotated(*phrase[2].term)) {
      throw Error(phrase[2]->span,
                  "expected the variable that holds the result so far, as `x:real`");
    }
    node.ref = add_variable(phrase[2][0]->name, Sorts::anything, phrase[2]->span);
    frame = names_.declare({phrase[2].term, frame}, node.ref);
  }
  const Phrase last{&phrase->arguments.back(), frame};
  ExprId term = is_sum ? number(last) : data(last);
  std::vector<ExprId> conditions = close(binder, node.locals);
  if (!is_sum) {
    node.operands = {add(Op::conjunction, std::move(conditions), span), term, initial};
    return add(std::move(node));
  }

  // As a condition, the formula of `case(F, X, 0)` lets the checker skip what adds nothing.
  const auto is_zero = [&](ExprId id) {
    return canonical(model_[id].constant) == Value::integer(0);
  };
  while (model_[term].op == Op::conditional) {
    const std::vector<ExprId> parts = model_[term].operands;
    const bool if_true = is_zero(parts[2]);
    if (!if_true && !is_zero(parts[1])) break;
    conditions.push_back(if_true ? parts[0] : add(Op::negation, {parts[0]}, model_[term].span));
    term = parts[if_true ? 1 : 2];
  }
  const auto is_interval = [&](VariableId v) {
    return model_.variables[v].over == Variable::Over::intervals;
  };
  if (model_[term].op == Op::constant && std::ranges::any_of(node.locals, is_interval)) {
    warn(span,
         "this counts intervals, whose number changes with the atoms that the property "
         "mentions and the traces that are loaded",
         "for a duration, add up `end(t) - begin(t)`");
  }
  node.operands = {add(Op::conjunction, std::move(conditions), span),
                   add(Op::to_real, {term}, model_[term].span)};
  return add(std::move(node));
}

}  // namespace ensue::legacy
