// The part of Translator that reads traces: `holds`, `|=` and their states.
#include <fmt/core.h>

#include <algorithm>

#include "legacy/fm/translator.hpp"
#include "legacy/prolog/text.hpp"
#include "stored/recording.hpp"

namespace ensue::legacy {

Translator::Moment Translator::moment(Phrase state) {
  state = names_.resolve(state);
  if (!state->is("state", 2) && !state->is("state", 3)) {
    throw Error(state->span, fmt::format("expected a state, not `{}`", text_of(*state.term)),
                "write `state(Trace, time(I))`, or `state(Trace, time(I), input(Agent))`");
  }
  const Phrase time = names_.resolve(state[1]);
  const bool is_clock_time = time.variable != none || !time->is("time", 1);
  Moment where{data(state[0]), number(is_clock_time ? time : time[0]), is_clock_time,
               state.size() == 3 ? data(state[2]) : none, state->span};
  if (model_[where.time].op == Op::interval_of && !is_clock_time) {
    where.time = model_[where.time].operands[0];
    where.is_clock_time = true;
  }
  review_moment(where, state);
  return where;
}

ExprId Translator::holds(Phrase phrase, bool sought) {
  const Span span = phrase->span;
  const Moment where = moment(phrase[0]);
  const ExprId what = atom(phrase[1]);
  const Phrase truth = names_.resolve(phrase[2]);
  if (truth.variable == none && (truth->is("true", 0) || truth->is("false", 0))) {
    return read(where, what, truth->is("true"), sought, span);
  }
  if (truth.variable != none || !truth->is("unknown", 0)) {
    throw Error(phrase[2]->span, fmt::format("expected `true`, `false` or `unknown`, not `{}`",
                                             text_of(*truth.term)));
  }
  const ExprId is_known = junction(Op::disjunction, 2, !sought, span, [&](std::size_t i) {
    return read(where, what, i == 0, !sought, span);
  });
  return add(Op::negation, {is_known}, span);
}

// That the formula has this truth in the state: `not` goes down to the atoms, and means false.
ExprId Translator::state_formula(const Moment& where, Phrase phrase, bool truth, bool sought) {
  const Level level(*this, phrase->span);
  phrase = names_.resolve(phrase);
  const Term& term = *phrase.term;
  const auto part = [&](std::size_t i, bool wanted) {
    return state_formula(where, phrase[i], wanted, sought);
  };
  const auto join = [&](bool needs_all, std::size_t count, const auto& operand) {
    return junction(needs_all ? Op::conjunction : Op::disjunction, count, sought, term.span,
                    operand);
  };
  if (term.is("not", 1)) return part(0, !truth);
  if ((term.is("and") || term.is("or")) && phrase.size() > 0) {
    return join(term.is("and") == truth, phrase.size(),
                [&](std::size_t i) { return part(i, truth); });
  }
  if (term.is("implies", 2)) {
    return join(!truth, 2, [&](std::size_t i) { return part(i, (i == 1) == truth); });
  }
  if (term.is("iff", 2)) {
    return join(!truth, 2, [&](std::size_t neither) {
      return join(truth, 2, [&](std::size_t i) { return part(i, (neither == 0) == truth); });
    });
  }
  return read(where, atom(phrase), truth, sought, term.span);
}

Value Translator::shape_of(ExprId id, std::vector<ExprId>& holes) {
  const Expr node = model_[id];
  if (node.op == Op::constant) {
    return is_canonical_ ? canonical_term(node.constant, model_.terms) : node.constant;
  }
  if (node.op != Op::compound) {
    holes.push_back(id);
    return {};
  }
  std::vector<Value> parts;
  parts.reserve(node.operands.size());
  for (const ExprId operand : node.operands) parts.push_back(shape_of(operand, holes));
  return model_.terms.make(node.ref, parts);
}

ExprId Translator::read(const Moment& where, ExprId atom, bool truth, bool sought, Span span) {
  if (where.part != none) {
    atom =
        add({Op::compound, Type::term, model_.terms.symbol("|"), {}, {where.part, atom}, {}, span});
  }
  Read whole{.atom = atom, .truth = truth, .time = where.time, .span = span};
  whole.mention = {{shape_of(atom, whole.holes), where.part != none}, none};
  if (model_[where.run].op == Op::constant) {
    const auto run = std::ranges::find(model_.runs, model_[where.run].constant, &NamedRun::name);
    if (run == model_.runs.end()) return constant(Value::truth(false), span);
    whole.mention.run = static_cast<std::uint32_t>(run - model_.runs.begin());
  }
  reads_.push_back(whole);

  std::vector<ExprId> conditions;
  if (const auto range = sought ? supply_time(where) : std::nullopt) conditions.push_back(*range);
  const bool gives_values = sought && !unknowns_in(atom).empty();
  ExprId fact = listed(whole, truth, sought);
  const ExprId closed = truth ? none : unlisted(whole);
  if (closed != none && !gives_values) fact = add(Op::disjunction, {fact, closed}, span);
  review_read(whole, sought, closed != none);

  const ExprId interval =
      where.is_clock_time ? add(Op::interval_of, {where.time}, where.span) : where.time;
  conditions.push_back(
      add(Op::in_run, {add(Op::at_interval, {fact, interval}, span), where.run}, span));
  return add(Op::conjunction, std::move(conditions), span);
}

// That a trace lists the atom with this truth.
ExprId Translator::listed(const Read& read, bool truth, bool sought) {
  const Span span = read.span;
  Expr node{.op = Op::has_truth, .type = Type::truth, .span = span};
  Expr solved{.op = Op::exists, .type = Type::truth, .span = span};
  std::vector<ExprId> equations;
  std::optional<std::size_t> value_hole;
  for (const ExprId hole : read.holes) {
    const std::vector<VariableId> unknowns = unknowns_in(hole);
    ExprId argument = hole;
    if (model_[hole].op != Op::variable) {
      argument = add(is_canonical_ ? Op::canonical : Op::finite, {hole}, span);
    } else if (is_canonical_ && model_.sort_of(model_[hole].ref).is_finite() &&
               model_[hole].type == Type::any) {
      argument = add(Op::canonical, {hole}, span);
    }
    const bool supplies = sought && unknowns.size() == 1 && is_solvable(hole);
    if (supplies && model_[hole].op != Op::variable) {
      // `depth(d + 1)` is some `depth(V)` with d = V - 1.
      solved.locals.push_back(add_variable("_", Sorts::numbers, span));
      const ExprId found = use(solved.locals.back(), span);
      const ExprId solution = add(Op::canonical, {solve(hole, found)}, span);
      equations.push_back(add(Op::equal, {use(unknowns[0], span), solution}, span));
      if (model_.variables[unknowns[0]].sort == Sorts::integers) {
        equations.push_back(add(Op::identical, {argument, add(Op::finite, {found}, span)}, span));
      }
      argument = found;
    }
    if (supplies) {
      supplied_.push_back(unknowns[0]);
      if (model_.sort_of(unknowns[0]).type <= Type::real) value_hole = node.operands.size();
    }
    node.operands.push_back(argument);
  }
  const auto valued =
      truth && value_hole ? atoms_.valued_state(read.mention.shape, *value_hole) : std::nullopt;
  if (valued) {
    const auto value = node.operands.begin() + static_cast<std::ptrdiff_t>(*value_hole);
    std::rotate(value, value + 1, node.operands.end());
    node.op = Op::has_value;
  } else {
    node.operands.push_back(constant(Value::truth(truth), span));
  }
  node.ref = valued ? *valued : atoms_.state(read.mention.shape);
  equations.insert(equations.begin(), add(std::move(node)));
  solved.operands = {add(Op::conjunction, std::move(equations), span)};
  return solved.locals.empty() ? solved.operands[0] : add(std::move(solved));
}

// That a `cwa` entry of the trace covers the atom, and it is not true. `none` if no entry can.
ExprId Translator::unlisted(const Read& read) {
  if (atoms_.is_invisible(read.mention.shape)) return none;
  std::vector<ExprId> entries;
  for (const Term& pattern : atoms_.closed()) {
    std::map<std::string, ExprId> seen;
    std::vector<ExprId> conditions;
    if (!unify(pattern, read.atom, seen, conditions)) continue;
    const ExprId truth = constant(Value::truth(true), read.span);
    conditions.push_back(add(
        {Op::has_truth, Type::truth, atoms_.closing_state(pattern), {}, {truth}, {}, read.span}));
    entries.push_back(add(Op::conjunction, std::move(conditions), read.span));
  }
  if (entries.empty()) return none;
  const ExprId is_covered = add(Op::disjunction, std::move(entries), read.span);
  const ExprId is_true = listed(read, true, false);
  return add(Op::conjunction, {is_covered, add(Op::negation, {is_true}, read.span)}, read.span);
}

// Whether the pattern can match; what only the run can tell is added to `conditions`.
bool Translator::unify(const Term& pattern, ExprId id, std::map<std::string, ExprId>& seen,
                       std::vector<ExprId>& conditions) {
  const Expr node = model_[id];
  if (pattern.is_wildcard()) {
    const auto [earlier, is_new] = seen.try_emplace(pattern.name, id);
    if (is_new || pattern.name == "_") return true;
    conditions.push_back(add(Op::identical, {earlier->second, id}, node.span));
    return true;
  }
  const auto [name, parts] = parts_of(id);
  if (parts.empty()) {
    const SortId sort = sort_of_pattern(pattern);
    conditions.push_back(add({Op::in_sort, Type::truth, sort, {}, {id}, {}, node.span}));
    return !model_[conditions.back()].constant.is_false();
  }
  if (!pattern.is(model_.terms.spelling(name), parts.size())) return false;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!unify(pattern[i], parts[i], seen, conditions)) return false;
  }
  return true;
}

SortId Translator::sort_of_pattern(const Term& pattern) {
  if (pattern.is_wildcard()) return Sorts::anything;
  if (pattern.arguments.empty()) {
    return model_.sorts.list(text_of(pattern), std::vector{value_of(pattern, model_.terms)});
  }
  Form form{model_.terms.symbol(pattern.name), {}};
  for (const Term& part : pattern.arguments) form.arguments.push_back(sort_of_pattern(part));
  return model_.sorts.compounds(text_of(pattern), form, model_.terms);
}

}  // namespace ensue::legacy
