#include "engine/world/listing.hpp"

#include <numeric>

#include "base/limits.hpp"

namespace ensue {
namespace {

/// Keys that repeat list their rows again. Past this, a join may well have a better order.
constexpr std::size_t most_repeats = 2;

template <class Item>
LongVector<Item> picked_from(const LongVector<Item>& items, const Places& positions) {
  LongVector<Item> picks(positions.size());
  std::ranges::transform(positions, picks.begin(), [&](std::size_t i) { return items[i]; });
  return picks;
}

class Lister {
 public:
  Lister(World& world, VariableSet wanted, const Keys* keys)
      : world_(world), model_(world.model()), keys_(keys), all_(std::move(wanted)) {
    if (keys != nullptr) all_.add(keys->variable);
  }

  std::optional<Listing> list(std::span<const Literal> literals, const Held* held) {
    const Literal* const source = held == nullptr ? smallest_source(literals) : nullptr;
    if (source != nullptr) {
      const Expr& atom = model_[source->formula];
      if (!list_atoms({atom, facts_of(atom)->layout()}, facts_of(atom))) return std::nullopt;
    } else if (held == nullptr || !binds_all(*held, none) || !list_atoms(*held, nullptr)) {
      return std::nullopt;
    }
    for (const Literal& literal : literals) {
      if (&literal != source && !only_declares(model_, literal)) keep_if_holds(literal);
    }
    if (keys_ != nullptr) listing_.places.erase(keys_->variable);
    return std::move(listing_);
  }

 private:
  const FixedFacts* facts_of(const Expr& atom) const {
    const bool is_atom = atom.op == Op::holds || atom.op == Op::has_value;
    return is_atom ? world_.relation(atom.ref).fixed_facts() : nullptr;
  }

  VariableId carrier_of(const Expr& atom) const {
    const bool has_one =
        atom.op == Op::has_value && model_[atom.operands.back()].op == Op::variable;
    return has_one ? model_[atom.operands.back()].ref : none;
  }

  // Each just once.
  bool binds_all(const Held& held, VariableId carrier) const {
    const std::span arguments = arguments_of(held.atom);
    if (!are_plain(model_, arguments, held.layout)) return false;
    if (keys_ != nullptr && carrier == keys_->variable) return false;
    VariableSet variables = pattern_variables(model_, arguments);
    if (carrier != none) variables.add(carrier);
    return variables == all_ && variables.size() == arguments.size() + (carrier != none ? 1 : 0);
  }

  const Literal* smallest_source(std::span<const Literal> literals) const {
    const Literal* best = nullptr;
    std::size_t fewest = SIZE_MAX;
    for (const Literal& literal : literals) {
      const Expr& atom = model_[literal.formula];
      const FixedFacts* const facts = facts_of(atom);
      if (facts == nullptr || !literal.positive || !is_listed(model_, literal)) continue;
      if (atom.op == Op::has_value && carrier_of(atom) == none) continue;
      if (facts->layout().size() < fewest && binds_all({atom, facts->layout()}, carrier_of(atom))) {
        best = &literal;
        fewest = facts->layout().size();
      }
    }
    return best;
  }

  bool list_atoms(const Held& held, const FixedFacts* facts) {
    const std::span arguments = arguments_of(held.atom);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      listing_.places[model_[arguments[i]].ref] = held.layout.places(i);
    }
    listing_.size = held.layout.size();
    listing_.row_starts = {0, listing_.size};
    if (facts != nullptr && held.atom.op == Op::has_value) {
      listing_.carrier = carrier_of(held.atom);
      listing_.values.resize(listing_.size);
      for (std::size_t i = 0; i < listing_.size; ++i) listing_.values[i] = facts->value(i);
      const SortId sort = model_.variables[listing_.carrier].sort;
      keep_if([&](std::size_t i) {
        const Value value = listing_.values[i];
        return value.is_definite() && model_.sorts.contains(sort, value, model_.terms);
      });
    } else if (facts != nullptr) {
      keep_if([&](std::size_t i) { return facts->value(i).is_true(); });
    }
    return keys_ == nullptr || group_by_keys();
  }

  bool group_by_keys() {
    const Places& own = listing_.places[keys_->variable];
    Places starts(model_.sort_of(keys_->variable).size + 1);
    for (const std::uint32_t place : own) ++starts[place + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    listing_.row_starts.resize(1);
    for (const std::uint32_t key : keys_->places) {
      listing_.row_starts.push_back(listing_.row_starts.back() + starts[key + 1] - starts[key]);
    }
    const std::size_t size = listing_.row_starts.back();
    if (size > std::min(limits::atoms, most_repeats * (own.size() + keys_->places.size()))) {
      return false;
    }
    const auto is_rising = [](const Places& places) {
      return std::ranges::adjacent_find(places, std::greater_equal()) == places.end();
    };
    if (size == own.size() && is_rising(keys_->places) && std::ranges::is_sorted(own)) return true;

    Places grouped(own.size());
    Places ends = starts;
    for (std::size_t i = 0; i < own.size(); ++i) grouped[ends[own[i]]++] = i;
    Places picks;
    picks.reserve(size);
    for (const std::uint32_t key : keys_->places) {
      picks.insert(picks.end(), grouped.begin() + starts[key], grouped.begin() + ends[key]);
    }
    pick(picks);
    return true;
  }

  void keep_if_holds(const Literal& literal) {
    const auto passes = [&](Value value) {
      return keeps_binding(literal, value, listing_.is_doubtful);
    };
    const Expr& atom = model_[literal.formula];
    const FixedFacts* const facts = atom.op == Op::holds ? facts_of(atom) : nullptr;
    if (facts == nullptr || !are_plain(model_, atom.operands, facts->layout())) {
      keep_if([&](std::size_t i) {
        listing_.bind(world_, i);
        return passes(world_.evaluate(literal.formula));
      });
      return;
    }
    const Ranks positions = facts->layout().positions(facts->layout().ranks_of(
        [&](std::size_t argument) { return places_of(model_[atom.operands[argument]].ref); }));
    const Value fallback = model_.states[atom.ref].fallback;
    keep_if([&](std::size_t i) {
      return passes(Layout::is_position(positions[i]) ? facts->value(positions[i]) : fallback);
    });
  }

  std::span<const std::uint32_t> places_of(VariableId variable) {
    if (variable != listing_.carrier) return listing_.places.at(variable);
    carried_places_.clear();
    for (const Value value : listing_.values) {
      carried_places_.push_back(model_.sort_of(variable).position(value));
    }
    return carried_places_;
  }

  template <class Test>
  void keep_if(const Test& is_kept) {
    std::size_t first_dropped = 0;
    while (first_dropped < listing_.size && is_kept(first_dropped)) ++first_dropped;
    if (first_dropped == listing_.size) return;
    Places kept;
    std::size_t i = 0;
    for (std::uint64_t& start : listing_.row_starts) {
      for (; i < start; ++i) {
        if (i < first_dropped || (i > first_dropped && is_kept(i))) kept.push_back(i);
      }
      start = kept.size();
    }
    pick(kept);
  }

  void pick(const Places& bindings) {
    for (auto& [variable, places] : listing_.places) places = picked_from(places, bindings);
    if (listing_.carrier != none) listing_.values = picked_from(listing_.values, bindings);
    listing_.size = bindings.size();
  }

  World& world_;
  const Model& model_;
  const Keys* keys_;
  VariableSet all_;
  Listing listing_;
  Places carried_places_;
};

}  // namespace

void Listing::bind(World& world, std::size_t binding) const {
  for (const auto& [variable, column] : places) {
    world[variable] = world.model().sort_of(variable)[column[binding]];
  }
  if (carrier != none) world[carrier] = values[binding];
}

bool are_plain(const Model& model, std::span<const ExprId> arguments, const Layout& layout) {
  return !arguments.empty() &&
         std::ranges::equal(arguments, layout.sorts(), [&](ExprId id, const Sort* sort) {
           return model[id].op == Op::variable && sort->is_finite() &&
                  have_same_order(model.sort_of(model[id].ref), *sort);
         });
}

std::optional<Listing> list_bindings(World& world, std::span<const Literal> literals,
                                     const VariableSet& wanted, const Keys* keys,
                                     const Held* held) {
  return Lister(world, wanted, keys).list(literals, held);
}

Listing list_combinations(const Model& model, std::span<const VariableId> variables) {
  Listing listing{.size = 1};
  for (const VariableId variable : variables) listing.size *= model.sort_of(variable).size;
  listing.row_starts.push_back(listing.size);
  std::size_t run = listing.size;
  for (const VariableId variable : variables) {
    const std::size_t size = model.sort_of(variable).size;
    Places& places = listing.places[variable];
    places.resize(listing.size);
    run /= std::max<std::size_t>(size, 1);
    std::uint32_t place = 0;
    for (auto next = places.begin(); next != places.end();
         place = place + 1 == size ? 0 : place + 1) {
      next = std::fill_n(next, run, place);
    }
  }
  return listing;
}

}  // namespace ensue
