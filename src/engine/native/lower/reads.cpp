// Reading atoms, and binding the variables that they carry.
#include "engine/native/lower/expressions.hpp"
#include "engine/world/listing.hpp"

namespace ensue::native {
namespace {

/// Of a table of fixed facts that the run looks into with arguments of its own.
constexpr std::size_t most_tabulated_facts = 4'000'000;

}  // namespace

Lowered Expressions::place(StateId state, std::span<const ExprId> arguments, Level& level,
                           NodeId guard) {
  const Layout& layout = *layouts[state];
  const std::vector<SortId>& sorts = model.states[state].arguments;
  const auto is_fixed = [&](ExprId id) { return traits.is_fixed(id, level); };
  if (std::ranges::all_of(arguments, is_fixed)) {
    const VariableSet variables = traits.free_in(arguments);
    Level& home = level.owner(variables);
    std::vector<std::uint32_t> key = sorts;
    for (const ExprId id : arguments) {
      const Expr& argument = model[id];
      const Column* const column =
          argument.op == Op::variable ? home.column_of(argument.ref) : nullptr;
      if (column != nullptr && column->is_whole() && follows(layout, column->sort())) {
        return {Type::integer, algebra.position(home.scope)};
      }
      key.insert(key.end(),
                 {column != nullptr ? argument.ref : none, column != nullptr ? none : id});
    }
    if (layout.is_sparse() || layout.argument(0) != 0) key.push_back(state);
    if (const auto known = home.places.find(key); known != home.places.end()) return known->second;
    if (are_plain(model, arguments, layout)) {
      Words positions = layout.positions(home.ranks_in(layout, model, arguments));
      return home.places[key] = {Type::integer,
                                 algebra.column(home.scope, Rep::integer, std::move(positions))};
    }
    Tuple values;
    return home.places[key] = tabulate(home, variables, Type::integer, {}, [&] {
             const Value status = world.gather(arguments, values);
             return status.is_true() ? Value::integer(layout.position(values)) : status;
           });
  }

  Lowered rank{Type::integer, algebra.integer(0)};
  NodeId fits = yes;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Sort& sort = model.sorts[sorts[i]];
    const Span span = model[arguments[i]].span;
    Lowered position;
    if (is_fixed(arguments[i])) {
      const VariableSet& variables = traits[arguments[i]].free;
      position = tabulate(level.owner(variables), variables, Type::integer, span, [&] {
        const Value value = world.argument(arguments[i]);
        if (!value.is_definite()) return value;
        return Value::integer(static_cast<std::int32_t>(sort.position(value)));
      });
      fits = algebra.both(fits, algebra.at_most(algebra.integer(0), position.value));
    } else {
      position = lower(arguments[i], level, guard);
      const Algebra::Fitted found = algebra.position_in(position, sort, span);
      position.value = found.value;
      fits = algebra.both(fits, found.fits);
    }
    const NodeId size = algebra.integer(static_cast<std::int64_t>(sort.size));
    rank = algebra.with_flags_of(position, rank);
    rank.value =
        algebra.make(Code::add, algebra.make(Code::multiply, rank.value, size), position.value);
  }
  rank.value = algebra.select(fits, rank.value, algebra.integer(Layout::outside));
  return rank;
}

Lowered Expressions::at(StateId state, NodeId position) {
  const State& declared = model.states[state];
  const std::vector<Lowered>& held = cells[state];
  const Lowered unheld = algebra.selected(
      algebra.equal(position, algebra.integer(Layout::outside)),
      algebra.known(declared.type == Type::truth ? Value::truth(false) : Value(), declared.type),
      algebra.known(
          layouts[state]->is_sparse() || declared.type == Type::truth ? declared.fallback : Value(),
          declared.type));
  const NodeId is_held = algebra.at_most(algebra.integer(0), position);
  if (held.empty() || is_held == no) return unheld;
  Lowered found = held.front();
  if (is_unrolled(*layouts[state])) {
    const Bounds bounds = algebra.bounds(position);
    const auto first = static_cast<std::size_t>(std::max(bounds.lowest, 0.0));
    found = held[std::min(first, held.size() - 1)];
    for (std::size_t i = first + 1; i < held.size(); ++i) {
      const NodeId is_it = algebra.equal(position, algebra.integer(static_cast<std::int64_t>(i)));
      found = algebra.selected(is_it, held[i], found);
    }
  } else {
    const NodeId index = algebra.select(is_held, position, algebra.integer(0));
    for (NodeId* const part : {&found.value, &found.unknown, &found.absent, &found.fault}) {
      *part = algebra.gather(*part, index);
    }
  }
  return algebra.selected(is_held, found, unheld);
}

Lowered Expressions::atom(StateId state, Values arguments) {
  const bool is_constant = world.plan().constant[state];
  if (!is_constant) {
    const std::int64_t position = layouts[state]->position(arguments);
    if (position >= 0) return at(state, algebra.integer(position));
  }
  const Value value =
      is_constant ? world.relation(state).read(arguments) : model.fallback(state, arguments);
  return algebra.known(value, type_of_value(value));
}

Lowered Expressions::fixed(ExprId id, const Level& level) {
  const Expr& node = model[id];
  const bool is_atom = node.op == Op::holds || node.op == Op::value_of;
  const FixedFacts* const facts = is_atom ? world.relation(node.ref).fixed_facts() : nullptr;
  if (facts == nullptr || !are_plain(model, node.operands, facts->layout())) {
    return tabulate(level, traits[id].free, node.type, node.span,
                    [&] { return world.evaluate(id); });
  }
  const Layout& layout = facts->layout();
  const Words positions = layout.positions(level.ranks_in(layout, model, node.operands));
  const Value fallback = model.states[node.ref].fallback;
  auto position = positions.begin();
  return tabulate(level, {}, node.type, node.span, [&] {
    const Word found = *position++;
    const Value value = Layout::is_position(found) ? facts->value(found) : fallback;
    return node.op == Op::value_of && !value.is_definite() ? Value::absent(id)
                                                           : typed(value, node.type);
  });
}

void Expressions::hold_facts(StateId state, Span span) {
  const State& declared = model.states[state];
  if (declared.type == Type::any || model.sorts.count(declared.arguments) > most_tabulated_facts) {
    throw Obstacle{span, "it looks up facts of large or mixed sorts by arguments that change"};
  }
  const Layout& layout = layouts[state].emplace(model, state);
  const Level level{.scope = scope_of(layout), .size = is_unrolled(layout) ? 1 : layout.size()};
  for (std::size_t position = 0; position < layout.size();) {
    cells[state].push_back(tabulate(level, {}, declared.type, span, [&] {
      return world.relation(state).read(layout.atom(position++));
    }));
  }
}

std::pair<Lowered, Lowered> Expressions::look_up(const Expr& node, Level& level, NodeId guard) {
  const std::span arguments = arguments_of(node);
  const auto is_fixed = [&](ExprId id) { return traits.is_fixed(id, level); };
  if (!world.plan().constant[node.ref] || !std::ranges::all_of(arguments, is_fixed)) {
    if (!layouts[node.ref]) hold_facts(node.ref, node.span);
    const Lowered position = place(node.ref, arguments, level, guard);
    return {at(node.ref, position.value), position};
  }
  const VariableSet variables = traits.free_in(arguments);
  Tuple values;
  Lowered cell =
      tabulate(level.owner(variables), variables, model.states[node.ref].type, node.span, [&] {
        const Value status = world.gather(arguments, values);
        return status.is_true() ? world.relation(node.ref).read(values) : status;
      });
  const Lowered status{Type::truth, yes, no, std::exchange(cell.absent, no),
                       std::exchange(cell.fault, no)};
  return {cell, status};
}

Lowered Expressions::read(const Expr& node, Level& level, NodeId guard) {
  auto [cell, status] = look_up(node, level, guard);
  if (node.op == Op::has_value) {
    const Lowered wanted = lower(node.operands.back(), level, guard);
    return algebra.given(algebra.with_flags_of(wanted, status),
                         {Type::truth, algebra.unless(algebra.same(cell, wanted), cell.unknown)});
  }
  if (node.op == Op::value_of) cell.absent = std::exchange(cell.unknown, no);
  cell = typed_as(node, algebra.given(status, cell));
  if (node.op != Op::previous || holds_start[node.ref]) return cell;
  const NodeId is_first = algebra.equal(algebra.step(), algebra.integer(0));
  const Lowered start =
      typed_as(node, lower(node.operands.back(), level, algebra.both(guard, is_first)));
  if (start.type != cell.type) throw Obstacle{node.span, "its start has another type"};
  return algebra.selected(is_first, start, cell);
}

NodeId Expressions::carry(Levels& levels, VariableId variable, const Expr& carrier, NodeId guard) {
  Lowered value;
  std::span<const ExprId> sources = arguments_of(carrier);
  NodeId is_missing = no;
  if (carrier.op == Op::has_value) {
    const auto [cell, status] = look_up(carrier, levels.last(), guard);
    value = algebra.with_flags_of(status, {cell.type, cell.value});
    is_missing = cell.unknown;
  } else {
    const Expr& left = model[carrier.operands[0]];
    sources = sources.subspan(left.op == Op::variable && left.ref == variable ? 1 : 0, 1);
    const Lowered source = lower(sources[0], levels.last(), guard);
    value = algebra.apply({.op = Op::canonical}, source, source, guard);
  }
  const Sort& sort = model.sort_of(variable);
  const bool is_within = carrier.op == Op::has_value &&
                         model.variables[variable].sort == model.states[carrier.ref].values;
  const Algebra::Fitted fitted =
      is_within ? Algebra::Fitted{value.value, yes} : algebra.fitted(value, sort, carrier.span);
  value.value = fitted.value;
  if (sort.type != Type::any) value.type = sort.type;
  value.is_vague = value.is_vague && !sort.is_finite();
  levels.last().owner(traits.free_in(sources), &levels.first()).carried.emplace(variable, value);
  return algebra.either(algebra.unless(fitted.fits, is_missing), algebra.indefinite(value));
}

NodeId Expressions::complete(Levels& levels, const Candidates& candidates, const Question& question,
                             NodeId guard) {
  for (const Literal& literal : candidates.proved) {
    levels.last()
        .owner(traits[literal.formula].free, &levels.first())
        .memos.emplace(literal.formula,
                       Level::Memo{{Type::truth, literal.positive ? yes : no}, yes});
  }
  NodeId exists = yes;
  VariableSet open(candidates.carried);
  const std::vector<Literal> literals = literals_of(model, question.formula);
  for (std::size_t before = 0; !open.empty();) {
    if (std::exchange(before, open.size()) == open.size()) {
      throw Obstacle{question.span, "a variable is bound in a way that only a search can follow"};
    }
    for (const Literal& literal : literals) {
      if (!literal.positive) continue;
      for (const Carrier& carrier : carriers_in(model, literal.formula)) {
        if (!open.contains(carrier.variable) || !carrier.inputs.within(open).empty()) continue;
        exists =
            algebra.both(exists, carry(levels, carrier.variable, model[literal.formula], guard));
        open = open.without(VariableSet({&carrier.variable, 1}));
      }
    }
  }
  return exists;
}

}  // namespace ensue::native
