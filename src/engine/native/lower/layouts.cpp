#include "engine/native/lower/layouts.hpp"

#include <fmt/core.h>

#include "base/limits.hpp"
#include "engine/native/lower/batches.hpp"
#include "engine/native/lower/clauses.hpp"

namespace ensue::native {
namespace {

/// A state with several arguments and more atoms than this holds only those that can be set.
constexpr std::size_t most_dense_pairs = 1024;
constexpr int most_rounds_of_growth = 16;

std::vector<bool> find_sparse(Expressions& expressions) {
  const Model& model = expressions.model;
  std::vector<bool> is_sparse;
  for (StateId id = 0; id < model.states.size(); ++id) {
    const State& state = model.states[id];
    is_sparse.push_back(expressions.layouts[id] && state.role == State::Role::declared &&
                        state.arguments.size() > 1 &&
                        expressions.layouts[id]->size() > most_dense_pairs);
  }
  for (const Rule& rule : model.rules) {
    for (const Effect& effect : rule.effects) {
      if (are_changing(expressions, effect.arguments)) is_sparse[effect.state] = false;
    }
  }
  for (StateId id = 0; id < model.states.size(); ++id) {
    if (!is_sparse[id]) continue;
    for (const Graph::Reading reading : expressions.world.plan().graph.readings(id)) {
      if (are_changing(expressions, arguments_of(model[reading.read]))) is_sparse[id] = false;
    }
  }
  return is_sparse;
}

// As in `weight(I, J, W) -> weight(I, J, 2 * W)`.
bool sets_what_it_finds(const Model& model, const Rule& rule, const Effect& effect) {
  const auto is_same_variable = [&](ExprId a, ExprId b) {
    return model[a].op == Op::variable && model[b].op == Op::variable &&
           model[a].ref == model[b].ref;
  };
  const std::vector<Literal> literals = literals_of(model, question_of(rule).formula);
  return std::ranges::any_of(literals, [&](const Literal& literal) {
    const Expr& atom = model[literal.formula];
    return is_listed(model, literal) && atom.ref == effect.state &&
           std::ranges::equal(arguments_of(atom), effect.arguments, is_same_variable);
  });
}

// It grows whenever the instances of the rule may have.
std::size_t atoms_within_reach(const Expressions& expressions, const Rule& rule) {
  std::size_t atoms = 0;
  walk(expressions.model, rule.condition, [&](ExprId id) {
    const Expr& node = expressions.model[id];
    if (!reads_state(node.op) || !expressions.layouts[node.ref]) return;
    atoms += expressions.layouts[node.ref]->size();
  });
  return atoms;
}

// Adds the atoms that a rule may set, and says whether any were new.
bool grow_layouts(Expressions& expressions, const Rule& rule) {
  std::optional<Candidates> candidates;
  bool has_grown = false;
  for (const Effect& effect : rule.effects) {
    Layout& layout = *expressions.layouts[effect.state];
    if (!layout.is_sparse() || sets_what_it_finds(expressions.model, rule, effect)) continue;
    if (!candidates) candidates = expressions.finder.find(question_of(rule), expressions.top);
    Words ranks = aims_of(expressions, *candidates, effect).targets;
    std::erase_if(ranks, std::not_fn(Layout::is_position));
    if (std::ranges::all_of(layout.positions(ranks), Layout::is_position)) continue;
    ranks.insert(ranks.end(), layout.ranks().begin(), layout.ranks().end());
    layout.hold_only(std::move(ranks));
    has_grown = true;
  }
  return has_grown;
}

}  // namespace

void choose_layouts(Expressions& expressions, const Timetable& timetable) {
  const Model& model = expressions.model;
  for (StateId state = 0; state < model.states.size(); ++state) {
    if (!expressions.world.plan().constant[state]) expressions.layouts[state].emplace(model, state);
  }
  const std::vector<bool> is_sparse = find_sparse(expressions);
  for (StateId state = 0; state < model.states.size(); ++state) {
    if (!is_sparse[state]) continue;
    expressions.layouts[state].emplace(model, state, leading_argument(model, state));
  }
  std::vector<Ranks> ranks(model.states.size());
  for (const Input& input : timetable.inputs) {
    for (const auto& [atom, value] : input.assignments) {
      if (!is_sparse[atom.state]) continue;
      const Values arguments = expressions.world.relation(atom.state).rows()[atom.row];
      ranks[atom.state].push_back(expressions.layouts[atom.state]->rank(arguments));
    }
    for (const AtomList& atoms : input.lists) {
      if (is_sparse[atoms.state])
        append(ranks[atoms.state], expressions.layouts[atoms.state]->ranks_of(atoms));
    }
  }
  for (StateId state = 0; state < model.states.size(); ++state) {
    std::optional<Layout>& layout = expressions.layouts[state];
    if (is_sparse[state]) {
      layout->hold_only(std::move(ranks[state]));
    } else if (layout && layout->size() > limits::atoms) {
      throw Obstacle{model.states[state].span,
                     fmt::format("`{}` might have too many atoms", model.name_of(state))};
    }
  }
  std::vector<std::size_t> atoms_read(model.rules.size(), SIZE_MAX);
  for (int round = 0, growths = 1; growths > 0; ++round) {
    growths = 0;
    for (const Rule& rule : model.rules) {
      const std::size_t atoms = atoms_within_reach(expressions, rule);
      if (std::exchange(atoms_read[&rule - model.rules.data()], atoms) == atoms) continue;
      in_clause(rule, [&] {
        if (!grow_layouts(expressions, rule)) return;
        ++growths;
        if (round == most_rounds_of_growth)
          throw Obstacle{rule.span, "it spreads to ever more atoms"};
      });
    }
  }
}

}  // namespace ensue::native
