#include "engine/native/lower/blueprint.hpp"

#include <fmt/core.h>

#include "base/limits.hpp"
#include "engine/native/kernel/schedule.hpp"
#include "engine/native/kernel/simplify.hpp"
#include "engine/native/lower/batches.hpp"
#include "engine/native/lower/clauses.hpp"

namespace ensue::native {
namespace {

/// A state with several arguments and more atoms than this holds only those that can be set.
constexpr std::size_t most_dense_pairs = 1024;
constexpr int most_rounds_of_growth = 16;
constexpr std::size_t most_memory_bytes = std::size_t{8} << 30;

template <class Work>
void in_clause(const Clause& clause, const Work& work) {
  try {
    work();
  } catch (Obstacle& obstacle) {
    obstacle.clause = &clause;
    throw;
  } catch (const Error& error) {
    // Lowering evaluates what a run may never come to, so the error is not for it to raise.
    throw Obstacle{clause.span, error.what(), &clause};
  }
}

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

// Adds the atoms that a rule may set, and says whether any were new.
bool grow_layouts(Expressions& expressions, const Rule& rule) {
  std::optional<Candidates> candidates;
  bool has_grown = false;
  for (const Effect& effect : rule.effects) {
    Layout& layout = *expressions.layouts[effect.state];
    if (!layout.is_sparse()) continue;
    if (!candidates) candidates = expressions.finder.find(question_of(rule), expressions.top);
    const auto locate = [&](Values arguments) {
      return layout.position(arguments) == Layout::unheld ? layout.rank(arguments)
                                                          : Layout::outside;
    };
    std::vector<std::uint64_t> ranks;
    for (const Aim aim : aims_of(expressions, *candidates, effect, locate)) {
      if (aim.target >= 0) ranks.push_back(aim.target);
    }
    if (ranks.empty()) continue;
    ranks.insert(ranks.end(), layout.ranks().begin(), layout.ranks().end());
    layout.hold_only(ranks);
    has_grown = true;
  }
  return has_grown;
}

void choose_layouts(Expressions& expressions, const Timetable& timetable) {
  const Model& model = expressions.model;
  for (StateId state = 0; state < model.states.size(); ++state) {
    if (!expressions.world.plan().constant[state]) expressions.layouts[state].emplace(model, state);
  }
  const std::vector<bool> is_sparse = find_sparse(expressions);
  std::vector<std::vector<std::uint64_t>> ranks(model.states.size());
  for (const Input& input : timetable.inputs) {
    for (const auto& [atom, value] : input.assignments) {
      if (!is_sparse[atom.state]) continue;
      const Values arguments = expressions.world.relation(atom.state).rows()[atom.row];
      ranks[atom.state].push_back(expressions.layouts[atom.state]->rank(arguments));
    }
  }
  for (StateId state = 0; state < model.states.size(); ++state) {
    std::optional<Layout>& layout = expressions.layouts[state];
    if (is_sparse[state]) {
      layout->hold_only(ranks[state]);
    } else if (layout && layout->size() > limits::atoms) {
      throw Obstacle{model.states[state].span,
                     fmt::format("`{}` might have too many atoms", model.name_of(state))};
    }
  }
  for (int round = 0, growths = 1; growths > 0; ++round) {
    growths = 0;
    for (const Rule& rule : model.rules) {
      in_clause(rule, [&] {
        if (!grow_layouts(expressions, rule)) return;
        ++growths;
        if (round == most_rounds_of_growth)
          throw Obstacle{rule.span, "it spreads to ever more atoms"};
      });
    }
  }
}

std::vector<Outlet> add_outlets(Expressions& expressions, const Observer& observer) {
  Algebra& algebra = expressions.algebra;
  std::vector<Outlet> outlets;
  for (StateId state = 0; state < expressions.cells.size(); ++state) {
    if (expressions.world.plan().constant[state] || !observer.follows(state)) continue;
    const ScopeId scope = expressions.scope_of(*expressions.layouts[state]);
    for (std::size_t slot = 0; slot < expressions.cells[state].size(); ++slot) {
      const Lowered& cell = expressions.cells[state][slot];
      Outlet& outlet =
          outlets.emplace_back(Outlet{state, slot, algebra.kernel().scopes[scope].size});
      const std::array parts{cell.value, cell.unknown, cell.absent, cell.fault};
      for (std::size_t i = 0; i < parts.size(); ++i) {
        if (i > 0 && parts[i] == no) continue;
        const ArrayId array = algebra.array(algebra[parts[i]].scope, algebra[parts[i]].rep);
        outlet.outputs[i] = algebra.kernel().outputs.size();
        algebra.kernel().outputs.push_back({parts[i], array});
      }
    }
  }
  return outlets;
}

}  // namespace

Blueprint lower_model(World& world, const Timetable& timetable, const Observer* observer) {
  const Plan& plan = world.plan();
  const Model& model = plan.model;
  Expressions expressions(world, timetable.clock);
  choose_layouts(expressions, timetable);

  std::vector<std::vector<std::size_t>> delays(model.states.size());
  for (const Rule& rule : model.rules) {
    for (const Effect& effect : rule.effects) {
      delays[effect.state].push_back(StepTiming(rule.timing, timetable.clock).delay());
    }
  }
  Blueprint blueprint;
  States states(expressions, timetable, delays, blueprint);
  open_memories(expressions);
  std::vector<const Definition*> memories;
  for (const Graph::VertexId id : plan.order) {
    const Graph::Vertex vertex = plan.graph.vertices()[id];
    if (vertex.kind != Graph::Vertex::Kind::definition) continue;
    const Definition& definition = model.definitions[vertex.index];
    const StateId state = definition.effects[0].state;
    if (model.states[state].role == State::Role::memory) {
      memories.push_back(&definition);
    } else if (!plan.constant[state]) {
      in_clause(definition, [&] { lower_definition(expressions, states, definition); });
    }
  }
  for (const Definition* memory : memories)
    in_clause(*memory, [&] { lower_memory(expressions, *memory); });
  for (const Rule& rule : model.rules) {
    in_clause(rule, [&] {
      lower_rule(expressions, states, rule, StepTiming(rule.timing, timetable.clock));
    });
  }
  const NodeId fault = states.close();
  if (observer != nullptr) blueprint.outlets = add_outlets(expressions, *observer);

  expressions.algebra.kernel().fault = fault;
  blueprint.kernel = without_needless_lines(std::move(expressions.algebra.kernel()));
  schedule(blueprint.kernel);
  if (blueprint.kernel.memory_bytes > most_memory_bytes) {
    throw Obstacle{{}, "its delays are too long for so many atoms"};
  }
  blueprint.layouts = std::move(expressions.layouts);
  return blueprint;
}

}  // namespace ensue::native
