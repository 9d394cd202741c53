#include "engine/native/lower/expressions.hpp"

#include "model/functions.hpp"

namespace ensue::native {
namespace {

/// Past this, compiling takes longer than most runs.
constexpr std::size_t most_nodes = 150'000;
/// A kernel may weigh this much, and more for each expression that the author wrote.
constexpr std::size_t usual_weight = 3'000;
constexpr std::size_t weight_of_expression = 8;
constexpr std::size_t most_compounds = 1024;

}  // namespace

Expressions::Expressions(World& world_before_run, const Clock& clock, const Variation& variation,
                         Unrolling unrolling)
    : world(world_before_run),
      model(world.model()),
      most_unrolled(static_cast<std::size_t>(unrolling)),
      algebra({.steps = clock.steps()}),
      traits(world.plan(), variation),
      layouts(model.states.size()),
      finder(world, traits, layouts),
      cells(model.states.size()),
      holds_start(model.states.size()),
      seed(algebra.constant(Rep::integer, world.seed())),
      step(algebra.step()),
      clock_(clock),
      most_weight_(unrolling == Unrolling::sparing
                       ? SIZE_MAX
                       : usual_weight + (weight_of_expression * model.exprs.size())) {}

Lowered Expressions::lower(ExprId id, Level& level, NodeId guard) {
  Level& home = level.owner(traits[id].free);
  guard = algebra.guard_within(guard, home.scope);
  if (const auto memo = home.memos.find(id); memo != home.memos.end()) {
    if (memo->second.guard == yes) return memo->second.result;
    ++guarded_;
    if (memo->second.guard == guard) return memo->second.result;
  }
  const Expr& node = model[id];
  if (algebra.kernel().weight > most_weight_) throw Bloated();
  if (algebra.kernel().nodes.size() > most_nodes)
    throw Obstacle{node.span, "the model is too long"};
  const std::size_t before = guarded_;
  const Lowered result = traits.is_fixed(id, home) ? fixed(id, home) : compute(id, home, guard);
  home.memos.insert_or_assign(id, Level::Memo{result, guarded_ == before ? yes : guard});
  return result;
}

Lowered Expressions::tabulate(const Level& level, const VariableSet& variables, Type type,
                              Span span, absl::FunctionRef<Value()> value_at) {
  const bool is_inferred = type == Type::any;
  Words words;
  words.reserve(level.size);
  std::vector<std::pair<std::size_t, Kind>> gaps;
  level.each(world, variables, [&] {
    const Value value = value_at();
    if (!value.is_definite()) {
      gaps.emplace_back(words.size(), value.kind());
    } else if (is_inferred && type_of_value(value) != std::exchange(type, type_of_value(value)) &&
               gaps.size() < words.size()) {
      throw Obstacle{span, "it mixes names, integers or reals in one place"};
    }
    words.push_back(native::word_of(value, type));
  });
  if (type == Type::any) type = Type::integer;
  const auto flags = [&](Kind kind) {
    if (gaps.empty()) return no;
    Words set(words.size());
    for (const auto& [position, found] : gaps) set[position] = found == kind ? 1 : 0;
    return algebra.column(level.scope, Rep::flag, std::move(set));
  };
  Lowered result{type, nothing, flags(Kind::unknown), flags(Kind::absent), flags(Kind::fault)};
  result.value = algebra.column(level.scope, rep_of(type), std::move(words));
  return result;
}

Lowered Expressions::compute(ExprId id, Level& level, NodeId guard) {
  const Expr& node = model[id];
  if (node.op >= Op::negate && node.op <= Op::identical) return operation(node, level, guard);
  if (reads_state(node.op)) return read(node, level, guard);
  if (binds_locals(node.op)) return aggregate(node, level, guard);
  switch (node.op) {
    case Op::variable: return typed_as(node, *level.carried_by(node.ref));
    case Op::parameter: return typed_as(node, varied_parameters.at(node.ref));
    case Op::compound: return compound(node, level, guard);
    case Op::in_sort:
    case Op::in_range: return membership(node, level, guard);
    case Op::negation: return algebra.negation(lower(node.operands[0], level, guard));
    case Op::conjunction:
    case Op::disjunction: return connective(node, level, guard);
    case Op::conditional: return conditional(node, level, guard);
    case Op::draw:
    case Op::normal_draw: return draw(node, level, guard);
    case Op::always: return lower(node.operands[0], level, guard);  // Its summary does the rest.
    case Op::time: {
      const NodeId ticks =
          algebra.make(Code::add, algebra.integer(clock_.start),
                       algebra.make(Code::multiply, step, algebra.integer(clock_.step)));
      return {Type::real, algebra.make(Code::divide, algebra.make(Code::to_real, ticks),
                                       algebra.real(static_cast<double>(clock_.ticks_per_unit)))};
    }
    default: throw Obstacle{node.span, "machine code has no such operator"};
  }
}

// Without a type, a whole real that was stored comes back as an integer.
Lowered Expressions::typed_as(const Expr& node, Lowered value) {
  if (node.type == Type::real && value.type == Type::integer) {
    value.value = algebra.as_real(value);
    value.type = Type::real;
  }
  if (node.type == Type::any && value.type == Type::real) {
    throw Obstacle{node.span, "only the run can tell whether this is an integer"};
  }
  return value;
}

Lowered Expressions::operation(const Expr& node, Level& level, NodeId guard) {
  const Lowered a = lower(node.operands.front(), level, guard);
  const Lowered b = lower(node.operands.back(), level, guard);
  const auto is_held = [&](ExprId id) { return model[id].op == Op::value_of; };
  if ((a.is_vague || b.is_vague) && node.op >= Op::less &&
      std::ranges::none_of(node.operands, is_held)) {
    throw Obstacle{node.span, "it compares terms that the run builds"};
  }
  if (node.op == Op::call || node.op == Op::modulo || node.op == Op::power ||
      node.op == Op::exact_power) {
    ++guarded_;
  }
  return algebra.apply(node, a, b, guard);
}

// The costly members come last, so that they are skipped where the others have settled the matter.
Lowered Expressions::connective(const Expr& node, Level& level, NodeId guard) {
  const bool is_conjunction = node.op == Op::conjunction;
  std::vector<ExprId> operands = node.operands;
  std::ranges::stable_partition(operands, [&](ExprId id) { return !traits[id].is_costly; });
  std::vector<Lowered> members;
  for (const ExprId operand : operands) {
    const Lowered& member = members.emplace_back(lower(operand, level, guard));
    const NodeId is_open = is_conjunction ? member.value : algebra.flip(algebra.is_true(member));
    if (is_open == no) return {Type::truth, is_conjunction ? no : yes};
    guard = algebra.both(guard, is_open);
  }
  return is_conjunction ? algebra.conjunction(members) : algebra.disjunction(members);
}

Lowered Expressions::conditional(const Expr& node, Level& level, NodeId guard) {
  Lowered condition = lower(node.operands[0], level, guard);
  const NodeId taken = condition.value;
  if (node.type != Type::truth) {
    condition.absent = algebra.either(condition.absent, std::exchange(condition.unknown, no));
  }
  if (taken <= yes) {
    return algebra.given(condition, lower(node.operands[taken == yes ? 1 : 2], level, guard));
  }
  const Lowered then = lower(node.operands[1], level, algebra.both(guard, taken));
  const Lowered otherwise = lower(node.operands[2], level, algebra.unless(guard, taken));
  if (then.type != otherwise.type) throw Obstacle{node.span, "its branches differ in type"};
  return algebra.given(condition, algebra.selected(taken, then, otherwise));
}

// It is one of the terms of that form in the states' sorts, or else one that no state can hold.
Lowered Expressions::compound(const Expr& node, Level& level, NodeId guard) {
  std::vector<Value> terms;
  std::vector<SortId> sorts;
  for (const State& state : model.states) {
    sorts.push_back(state.values);
    sorts.insert(sorts.end(), state.arguments.begin(), state.arguments.end());
  }
  for (const Variable& variable : model.variables) sorts.push_back(variable.sort);
  for (const Expr& other : model.exprs) {
    if (other.op == Op::in_sort) sorts.push_back(other.ref);
  }
  std::ranges::sort(sorts);
  sorts.erase(std::ranges::unique(sorts).begin(), sorts.end());
  for (const SortId sort : sorts) {
    std::ranges::copy_if(model.sorts[sort].elements, std::back_inserter(terms), [&](Value term) {
      return model.terms.has_form(term, node.ref, node.operands.size());
    });
  }
  Lowered built{.type = Type::term, .value = algebra.integer(-1), .is_vague = true};
  std::vector<Lowered> parts;
  for (const ExprId operand : node.operands) {
    const Lowered& part = parts.emplace_back(lower(operand, level, guard));
    built = algebra.with_flags_of(part, built);
    if (part.is_vague || terms.size() > most_compounds) {
      throw Obstacle{node.span, "it builds too many different terms during the run"};
    }
  }
  for (const Value term : terms) {
    NodeId is_it = yes;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Value part = model.terms.arguments(term)[i];
      is_it = algebra.both(is_it, algebra.same(parts[i], algebra.known(part, type_of_value(part))));
    }
    built.value = algebra.select(is_it, algebra.integer(term.as_term()), built.value);
  }
  return built;
}

Lowered Expressions::membership(const Expr& node, Level& level, NodeId guard) {
  const Lowered value = lower(node.operands[0], level, guard);
  const Sort& sort = model.sorts[node.op == Op::in_sort ? node.ref : Sorts::integers];
  const Algebra::Fitted fitted = algebra.fitted(value, sort, node.span);
  const Lowered is_member = algebra.given(value, {Type::truth, fitted.fits});
  if (node.op == Op::in_sort) return is_member;
  const Expr at_most{.op = Op::less_equal};
  const Lowered n = algebra.with_flags_of(value, {Type::integer, fitted.value});
  const Lowered is_between = algebra.conjunction(
      std::array{algebra.apply(at_most, lower(node.operands[1], level, guard), n, guard),
                 algebra.apply(at_most, n, lower(node.operands[2], level, guard), guard)});
  return algebra.selected(is_member.value, is_between, {Type::truth, no});
}

Lowered Expressions::draw(const Expr& node, Level& level, NodeId guard) {
  VariableSet keys;
  for (const VariableId variable : traits.free_in(node.operands)) {
    if (!world.plan().carried[variable]) keys.add(variable);
  }
  const Lowered drawer = tabulate(level.owner(keys), keys, Type::integer, node.span, [&] {
    return Value::integer(static_cast<std::int64_t>(world.drawer(node)));
  });
  const auto uniform = [&](Word which) {
    return algebra.make(Code::draw, algebra.key(which, seed, step), drawer.value);
  };
  if (node.op == Op::draw) return {Type::real, uniform(0)};
  ++guarded_;
  return {Type::real, algebra.normal(uniform(0), uniform(1), guard)};
}

}  // namespace ensue::native
