#include "check/compiler.hpp"

namespace ensue::checking {

const Formula* Compiler::add(Formula formula) {
  const VariableId current = now();
  formula.is_loose = has_loose(formula.free.without(VariableSet({&current, 1})));
  return &formulas_.emplace_back(std::move(formula));
}

const Formula* Compiler::connect(Formula::Kind kind, const Formulas& members) {
  const Grade neutral = kind == Formula::Kind::all ? Grade::yes : Grade::no;
  Formula result{kind};
  for (const Formula* member : members) {
    if (member->kind == Formula::Kind::constant && member->grade == neutral) continue;
    add_all(result.free, member->free);
    if (member->kind == kind) {
      result.members.insert(result.members.end(), member->members.begin(), member->members.end());
    } else {
      result.members.push_back(member);
    }
  }
  if (result.members.empty()) return add({.kind = Formula::Kind::constant, .grade = neutral});
  return result.members.size() == 1 ? result.members[0] : add(std::move(result));
}

const Formula* Compiler::compile(ExprId id, Mode mode) {
  if (const auto known = compiled_.find({id, mode}); known != compiled_.end()) return known->second;
  const Formula* formula = build(id, mode);
  return compiled_[{id, mode}] = formula;
}

// The way from the top of a property down to its conclusions.
bool Compiler::passes_on_hollow(const Expr& node) const {
  if (node.op == Op::disjunction) return model()[node.operands[0]].op == Op::negation;
  return node.op == Op::conjunction || node.op == Op::forall || node.op == Op::always ||
         node.op == Op::historically || node.op == Op::at || node.op == Op::in_run;
}

Compiler::Mode Compiler::mode_of_operand(const Expr& node, std::size_t operand, Mode mode) const {
  if (node.op == Op::negation) mode.is_negated = !mode.is_negated;
  if (node.op == Op::disjunction && operand == 0 && model()[node.operands[0]].op == Op::negation) {
    mode.is_hollow = false;
  }
  return mode;
}

const Formula* Compiler::build(ExprId id, Mode mode) {
  const Expr& node = model()[id];
  const Sense sense = mode.sense();
  if (mode.is_hollow && !passes_on_hollow(node)) {
    return add({.kind = Formula::Kind::constant, .grade = sense(Grade::no)});
  }
  if (node.op == Op::constant && node.constant.is(Kind::truth)) {
    const Grade grade = sense(node.constant.is_true() ? Grade::yes : Grade::no);
    return add({.kind = Formula::Kind::constant, .expr = id, .sense = sense, .grade = grade});
  }
  if (node.op == Op::negation) return compile(node.operands[0], mode_of_operand(node, 0, mode));
  if (node.op == Op::conjunction || node.op == Op::disjunction) {
    Formulas members;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      members.push_back(compile(node.operands[i], mode_of_operand(node, i, mode)));
    }
    const bool is_all = (node.op == Op::conjunction) == sense.is_positive();
    return connect(is_all ? Formula::Kind::all : Formula::Kind::any, members);
  }
  if (is_frame(node.op)) {
    return add({Formula::Kind::frame, id, sense, free(id), {compile(node.operands[0], mode)}});
  }
  const bool is_quantifier = node.op == Op::exists || node.op == Op::forall;
  if (!is_quantifier && !is_temporal(node.op)) {
    Formula leaf{Formula::Kind::leaf, id, sense, free(id)};
    if (is_inequality(node.op)) find_sums(id, leaf.sums);
    return add(std::move(leaf));
  }
  const bool is_universal =
      node.op == Op::forall || node.op == Op::always || node.op == Op::historically;
  if (is_universal == sense.is_positive()) {
    mode.is_mirrored = !mode.is_mirrored;
    const Formula* image = compile(id, mode);
    return add({Formula::Kind::mirror, id, sense, image->free, {image}});
  }
  if (!is_quantifier) return temporal(id, mode);
  Pool pool{.known = free(id)};
  gather(id, mode, pool, Takes::all);
  return search(pool);
}

const Formula* Compiler::temporal(ExprId id, Mode mode) {
  const Expr& node = model()[id];
  const bool looks_back =
      node.op == Op::once || node.op == Op::historically || node.op == Op::since;
  Formula result{looks_back ? Formula::Kind::since : Formula::Kind::until, id, mode.sense(),
                 free(id)};
  const std::size_t formulas = node.op == Op::until || node.op == Op::since ? 2 : 1;
  for (std::size_t i = formulas; i-- > 0;)
    result.members.push_back(compile(node.operands[i], mode));
  result.left = node.operands[formulas];
  if (node.operands.size() > formulas + 1) result.right = node.operands[formulas + 1];
  result.scope = scope(std::span(node.operands).first(formulas), now(), free(id));
  result.level = level_for_goal(result);
  if (formulas == 2 && result.members[1]->is_loose) {
    Formula breach = result;
    mode.is_mirrored = !mode.is_mirrored;
    breach.members = {compile(node.operands[0], mode)};
    breach.level = level_for_goal(breach);
    result.breach = add(std::move(breach));
  }
  return add(std::move(result));
}

void Compiler::gather(ExprId id, Mode mode, Pool& pool, Takes takes) {
  const Expr& node = model()[id];
  const Sense sense = mode.sense();
  const auto is_taken = [&](VariableId local) {
    return takes == Takes::all || (takes == Takes::values && !is_axis(local));
  };
  const bool is_search = node.op == (sense.is_positive() ? Op::exists : Op::forall) &&
                         std::ranges::all_of(node.locals, is_taken);
  const bool is_conjunction = node.op == (sense.is_positive() ? Op::conjunction : Op::disjunction);
  const bool opens_frame = is_frame(node.op) && (sense.is_positive() || node.op == Op::at);
  if (!(is_search || is_conjunction || opens_frame || node.op == Op::negation) ||
      (mode.is_hollow && !passes_on_hollow(node))) {
    pool.conjuncts.push_back(compile(id, mode));
    return;
  }
  if (opens_frame) {
    gather_in_frame(id, mode, pool, std::min(takes, Takes::values));
    return;
  }
  for (const VariableId local : node.locals) {
    if (std::ranges::count(pool.variables, local) == 0) pool.variables.push_back(local);
    binders_[local] = {id, sense};
  }
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    gather(node.operands[i], mode_of_operand(node, i, mode), pool, takes);
  }
}

// `(A & B) @ T` is `A @ T & B @ T`.
void Compiler::gather_in_frame(ExprId id, Mode mode, Pool& pool, Takes takes) {
  const Expr& node = model()[id];
  const std::size_t first = pool.conjuncts.size();
  gather(node.operands[0], mode, pool, takes);
  const auto parts = std::span(pool.conjuncts).subspan(first);
  const auto is_fixed = [&](const Formula* part) {
    return part->kind == Formula::Kind::leaf && is_pure(model(), part->expr);
  };
  const bool frames_all = std::ranges::all_of(parts, is_fixed);
  const VariableId current = now();
  for (const Formula*& part : parts) {
    if (!frames_all && is_fixed(part)) continue;
    VariableSet needs = part->free;
    if (node.op != Op::in_run) needs = needs.without(VariableSet({&current, 1}));
    add_all(needs, free(node.operands[1]));
    part = add({Formula::Kind::frame, id, mode.sense(), needs, {part}});
  }
}

const Scope& Compiler::scope_of(ExprId id) {
  if (const auto known = scopes_.find(id); known != scopes_.end()) return known->second;
  return scopes_[id] = scope({&id, 1}, now(), free(id));
}

}  // namespace ensue::checking
