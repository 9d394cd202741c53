#include "engine/world/statements.hpp"

#include "base/limits.hpp"
#include "engine/world/listing.hpp"

namespace ensue {
namespace {

bool sets_plain_atoms(const World& world, const Effect& effect) {
  const Model& model = world.model();
  const State& state = model.states[effect.state];
  const Relation& relation = world.relation(effect.state);
  const bool takes_lists = world.plan().constant[effect.state]
                               ? relation.fixed_facts() != nullptr
                               : !relation.rows().is_small() && state.closed.empty() &&
                                     model.sorts.count(state.arguments) <= INT64_MAX;
  return takes_lists && effect.guard == none &&
         are_plain(model, effect.arguments, Layout(model, effect.state));
}

std::optional<Listing> listing_of(const Clause& clause, const LoadedRows& table) {
  Listing listing{.size = table.size};
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const LoadedRows::Column& column = table.columns[i];
    if (!column.positions.empty()) {
      listing.places[clause.variables[i]].assign(column.positions.begin(), column.positions.end());
    } else if (std::exchange(listing.carrier, clause.variables[i]) == none) {
      listing.values.assign(column.values.begin(), column.values.end());
    } else {
      return std::nullopt;
    }
  }
  return listing;
}

std::optional<Listing> listing_of(World& world, const Clause& clause) {
  const Model& model = world.model();
  std::vector<Literal> literals = literals_of(model, {clause.condition, true, Kind::fault});
  std::erase_if(literals, [&](const Literal& literal) { return only_declares(model, literal); });
  const VariableSet variables(clause.variables);
  if (!literals.empty()) return list_bindings(world, literals, variables);
  if (model.sorts.count(sorts_of(model, variables)) > limits::atoms) return std::nullopt;
  return list_combinations(model, clause.variables);
}

}  // namespace

std::vector<AtomList> list_statements(World& world, const Clause& clause, const LoadedRows* table) {
  const Model& model = world.model();
  const auto is_plain = [&](const Effect& effect) { return sets_plain_atoms(world, effect); };
  if (!std::ranges::all_of(clause.effects, is_plain)) return {};
  const std::optional<Listing> listing =
      table != nullptr ? listing_of(clause, *table) : listing_of(world, clause);
  if (!listing || listing->is_doubtful || listing->size == 0) return {};
  std::vector<AtomList> lists;
  for (const Effect& effect : clause.effects) {
    AtomList& atoms = lists.emplace_back(AtomList{effect.state, {}, {}});
    for (const ExprId argument : effect.arguments) {
      const auto places = listing->places.find(model[argument].ref);
      if (places == listing->places.end()) return {};
      atoms.arguments.push_back(places->second);
    }
    atoms.values.resize(free_variables(model, effect.value).empty() ? 1 : listing->size);
    for (std::size_t i = 0; i < atoms.values.size(); ++i) {
      listing->bind(world, i);
      atoms.values[i] = world.value_given(effect);
      if (!atoms.values[i].is_definite()) return {};
    }
  }
  return lists;
}

}  // namespace ensue
