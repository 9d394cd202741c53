// The part of Translator for connectives, quantifiers and comparisons.
#include <fmt/core.h>

#include <algorithm>

#include "legacy/fm/translator.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

bool is_ordering(const Term& term) {
  return comparison_of(term) && comparison_of(term) < Op::equal;
}

void require_operands(const Term& term, bool fits, std::string_view usage) {
  if (fits) return;
  throw Error(term.span,
              fmt::format("`{}` has {} argument{} here", term.name, term.arguments.size(),
                          term.arguments.size() == 1 ? "" : "s"),
              fmt::format("write `{}({})`", term.name, usage));
}

}  // namespace

ExprId Translator::formula(Phrase phrase, bool sought) {
  const Level level(*this, phrase->span);
  phrase = names_.resolve(phrase);
  const Term& term = *phrase.term;
  const Span span = term.span;
  if (phrase.variable != none || term.is_number() || term.is_list()) {
    throw Error(span, fmt::format("expected a formula, not `{}`", text_of(term)));
  }
  if (term.is("true", 0) || term.is("false", 0))
    return constant(Value::truth(term.is("true")), span);
  if (term.is("not", 1)) return add(Op::negation, {formula(phrase[0], !sought)}, span);
  if ((term.is("and") || term.is("or")) && phrase.size() > 0) {
    return junction(term.is("and") ? Op::conjunction : Op::disjunction, phrase.size(), sought, span,
                    [&](std::size_t i) { return formula(phrase[i], sought); });
  }
  if (term.is("implies", 2) || term.is("imp", 2)) return implication(phrase, sought);
  if (term.is("holds", 3)) return holds(phrase, sought);
  if (term.is("|=", 2)) return state_formula(moment(phrase[0]), phrase[1], true, sought);
  if (term.is("itef", 3)) return conditional_formula(phrase, sought);
  // The short spellings, and `lt` and its like, give way to a property of that name.
  if (names_.is_defined(term) && !term.is("forall") && !term.is("exists")) {
    const bool declares =
        (term.is("all") || term.is("ex")) && phrase.size() > 1 && term[0].is_list();
    if (!declares) return formula(names_.call(phrase), sought);
  }
  if (comparison_of(term)) return comparison(phrase);
  if (term.is("forall") || term.is("all")) return quantifier(phrase, Op::forall, sought);
  if (term.is("exists") || term.is("ex")) return quantifier(phrase, Op::exists, sought);
  require_operands(term, !term.is("holds"), "State, Atom, true");
  require_operands(term, !term.is("implies") && !term.is("imp"), "Premise, Conclusion");
  require_operands(term, !term.is("not") && !term.is("and") && !term.is("or"), "Formula");
  return formula(names_.call(phrase), sought);
}

// Where one operand is enough for what is sought, only what all of them supply is supplied.
ExprId Translator::junction(Op op, std::size_t count, bool sought, Span span,
                            absl::FunctionRef<ExprId(std::size_t)> operand) {
  const bool are_branches = count > 1 && (op == Op::disjunction) == sought;
  const std::vector<VariableId> before = supplied_;
  std::vector<VariableId> common;
  std::vector<ExprId> operands;
  branches_ += are_branches ? 1 : 0;
  for (std::size_t i = 0; i < count; ++i) {
    operands.push_back(operand(i));
    if (!are_branches) continue;
    const std::vector<VariableId> found = std::exchange(supplied_, before);
    if (i == 0) common = found;
    std::erase_if(common, [&](VariableId v) { return std::ranges::count(found, v) == 0; });
  }
  branches_ -= are_branches ? 1 : 0;
  if (are_branches) supplied_ = std::move(common);
  return add(op, std::move(operands), span);
}

// For a part that supplies nothing to the formula around it.
ExprId Translator::aside(absl::FunctionRef<ExprId()> work) {
  const std::vector<VariableId> before = supplied_;
  ++branches_;
  const ExprId result = work();
  --branches_;
  supplied_ = before;
  return result;
}

ExprId Translator::implication(Phrase phrase, bool sought) {
  return junction(Op::disjunction, 2, sought, phrase->span, [&](std::size_t i) {
    if (i == 1) return formula(phrase[1], sought);
    const ExprId premise = formula(phrase[0], !sought);
    return add(Op::negation, {premise}, phrase[0]->span);
  });
}

ExprId Translator::quantifier(Phrase phrase, Op op, bool sought) {
  require_operands(*phrase.term, phrase.size() > 1, "[x:Sort, ...], Formula");
  const Span span = phrase->span;
  const bool is_existential = op == Op::exists;
  const auto translate = [&] {
    const Binder binder = open(phrase, phrase.size() - 1);
    ExprId body = formula({&phrase->arguments.back(), binder.frame}, is_existential);
    Expr node{.op = op, .type = Type::truth, .span = span};
    std::vector<ExprId> conditions = close(binder, node.locals);
    if (is_existential) {
      conditions.push_back(body);
      body = add(Op::conjunction, std::move(conditions), model_[body].span);
    } else if (!conditions.empty()) {
      // The constraints join the premise, so that a vacuous pass is still seen as one.
      std::vector<ExprId> cases{none, body};
      const Expr whole = model_[body];
      if (whole.op == Op::disjunction && model_[whole.operands[0]].op == Op::negation) {
        cases = whole.operands;
        conditions.push_back(model_[cases[0]].operands[0]);
      }
      const Span premise = model_[conditions.back()].span;
      cases[0] = add(Op::negation, {add(Op::conjunction, std::move(conditions), premise)}, premise);
      body = add(Op::disjunction, std::move(cases), whole.span);
    } else {
      for (const VariableId variable : node.locals) review_claim(variable);
    }
    node.operands = {body};
    return node.locals.empty() ? body : add(std::move(node));
  };
  return is_existential == sought ? translate() : aside(translate);
}

// itef(C, [tev(A, B, x:Sort), ...], F)
ExprId Translator::conditional_formula(Phrase phrase, bool sought) {
  const Phrase list = names_.resolve(phrase[1]);
  const auto is_setting = [](const Term& item) {
    return item.is("tev", 3) && is_annotated(item[2]);
  };
  if (!list->is_list() || !std::ranges::all_of(list->arguments, is_setting)) {
    throw Error(list->span, "expected a list of `tev(IfTrue, IfFalse, x:Sort)`");
  }
  const Frame* frame = phrase.frame;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const Phrase item = list[i];
    const VariableId variable = add_variable(item[2][0]->name, Sorts::anything, item[2]->span);
    const ExprId then = data(item[0]);
    const ExprId chosen = choice(phrase[0], then, data(item[1]), item->span);
    aliases_[variable] = chosen;
    frame = names_.declare({item[2].term, frame}, variable);
  }
  return formula({phrase[2].term, frame}, sought);
}

// `A < B <= C` is both comparisons, whichever way it is bracketed.
ExprId Translator::comparison(Phrase phrase) {
  const Level level(*this, phrase->span);
  const Op op = *comparison_of(*phrase.term);
  Phrase left = phrase[0];
  Phrase right = phrase[1];
  std::vector<ExprId> links;
  if (is_ordering(*phrase.term) && is_ordering(*left.term)) links.push_back(comparison(left));
  while (!links.empty() && is_ordering(*left.term)) left = left[1];
  const bool goes_on = is_ordering(*phrase.term) && comparison_of(*right.term);
  while (goes_on && comparison_of(*right.term)) right = right[0];
  links.push_back(compare(op, left, right, phrase->span));
  if (goes_on) links.push_back(comparison(phrase[1]));
  return add(Op::conjunction, std::move(links), phrase->span);
}

ExprId Translator::compare(Op op, Phrase left, Phrase right, Span span) {
  const ExprId a = op < Op::equal ? number(left) : data(left);
  const ExprId b = op < Op::equal ? number(right) : data(right);
  if (op == Op::less) orders_.emplace_back(a, b, span);
  if (op == Op::greater) orders_.emplace_back(b, a, span);
  if (op < Op::equal) return add(op, {a, b}, span);

  const auto may_be_term = [&](ExprId id) {
    const Expr& node = model_[id];
    if (node.op == Op::variable) return model_.sort_of(node.ref).type >= Type::term;
    return node.type == Type::term || node.op == Op::conditional || node.op == Op::fold;
  };
  if ((!may_be_term(a) && !is_numeric(b)) || (!may_be_term(b) && !is_numeric(a))) {
    warn(span, "this compares a number with a term, so the two are never equal",
         "look for a misspelt variable or constant");
  }
  const ExprId same = equality(a, b, span);
  return op == Op::not_equal ? add(Op::negation, {same}, span) : same;
}

// Numbers are equal by value, within terms too.
ExprId Translator::equality(ExprId left, ExprId right, Span span) {
  const auto [left_name, left_parts] = parts_of(left);
  const auto [right_name, right_parts] = parts_of(right);
  if (!left_parts.empty() && left_name == right_name && left_parts.size() == right_parts.size()) {
    std::vector<ExprId> tests;
    tests.reserve(left_parts.size());
    for (std::size_t i = 0; i < left_parts.size(); ++i) {
      tests.push_back(equality(left_parts[i], right_parts[i], span));
    }
    return add(Op::conjunction, std::move(tests), span);
  }
  // The checker may take a bare variable's value from the other side, and then miss 4.0 for 4.
  const auto side = [&](ExprId id) {
    const bool is_supplied =
        model_[id].op == Op::variable && std::ranges::count(supplied_, model_[id].ref) > 0;
    return is_supplied && atoms_.has_whole_reals() ? add(Op::canonical, {id}, model_[id].span) : id;
  };
  return add(Op::equal, {side(left), side(right)}, span);
}

}  // namespace ensue::legacy
