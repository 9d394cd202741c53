#include "engine/native/lower/candidates.hpp"

#include "base/limits.hpp"

namespace ensue::native {
namespace {

// Goes through the atoms that a sparse layout holds and a pattern matches.
class SparseScan {
 public:
  SparseScan(World& world, const Layout& layout, std::span<const ExprId> arguments,
             const VariableSet& bound)
      : world_(world),
        layout_(layout),
        matcher_(compile_patterns(world.model(), arguments, bound, Reach::pure)),
        atom_(arguments.size()) {
    for (std::size_t position = layout.size(); !matcher_.key.empty() && position-- > 0;) {
      const auto hash = matcher_.projection.hash(world.model().terms, layout.atom(position), {});
      if (hash) index_.insert(*hash, position);
    }
  }

  const VariableSet& binds() const { return matcher_.binds; }

  void each(absl::FunctionRef<void()> visit) {
    Tuple key;
    for (const ExprId part : matcher_.key) key.push_back(world_.argument(part));
    const auto matches = [&](const Match& match, Value value) {
      return world_.match(match, value);
    };
    const auto try_at = [&](std::size_t position) {
      layout_.read_atom(position, atom_.data());
      if (std::ranges::equal(matcher_.matches, atom_, matches)) visit();
    };
    if (key.empty()) {
      for (std::size_t position = 0; position < layout_.size(); ++position) try_at(position);
      return;
    }
    for (RowId row = index_.find(matcher_.hash(hash_of(key))).first; row != none;
         row = index_.next(row)) {
      try_at(row);
    }
  }

 private:
  World& world_;
  const Layout& layout_;
  Matcher matcher_;
  Tuple atom_;
  Buckets index_;
};

bool is_plain_pattern(const Model& model, ExprId id) {
  const Expr& node = model[id];
  return node.op == Op::variable || node.op == Op::constant ||
         (node.op == Op::compound && std::ranges::all_of(node.operands, [&](ExprId part) {
            return is_plain_pattern(model, part);
          }));
}

void take_columns(Candidates& candidates, Listing listing) {
  for (Column& column : candidates.columns) {
    if (column.variable != listing.carrier) {
      column = {column.variable, column.sort(), std::move(listing.places.at(column.variable))};
      continue;
    }
    for (const Value value : listing.values) column.add(value);
  }
  candidates.size = listing.size;
  candidates.row_starts = std::move(listing.row_starts);
  if (listing.is_doubtful) candidates.proved.clear();
}

}  // namespace

void Candidates::keep(std::span<const std::uint32_t> order) {
  for (Column& column : columns) column = column.picked(order);
  size = order.size();
}

bool Finder::is_fixed(ExprId id, const VariableSet& changing) {
  return !traits_[id].changes && traits_[id].free.within(changing).empty();
}

// A variable that a fixed fact carries, as W in `weight(I, J, W)`, does not change either.
VariableSet Finder::changing_variables(const Question& question, std::span<const Literal> literals,
                                       const Level& outer) {
  VariableSet changing;
  for (const VariableId variable : traits_[question.formula.formula].free) {
    if (outer.carried_by(variable) != nullptr) changing.add(variable);
  }
  VariableSet own;
  for (const VariableId variable : question.variables) {
    if (world_.plan().carried[variable]) own.add(variable);
  }
  changing.add(own);
  for (std::size_t before = 0; before != changing.size();) {
    before = changing.size();
    for (const Literal& literal : literals) {
      if (!literal.positive) continue;
      for (const Carrier& carrier : carriers_in(model_, literal.formula)) {
        const VariableSet others = changing.without(VariableSet({&carrier.variable, 1}));
        if (own.contains(carrier.variable) && !carrier.inputs.contains(carrier.variable) &&
            is_fixed(literal.formula, others)) {
          changing = others;
        }
      }
    }
  }
  return changing;
}

// An atom of a sparse state that cannot hold where the layout has no place for it.
const Expr* Finder::sparse_atom(std::span<const Literal> literals, const VariableSet& own,
                                const VariableSet& changing) const {
  for (const Literal& literal : literals) {
    const Expr& atom = model_[literal.formula];
    if (!is_listed(model_, literal) || !layouts_[atom.ref] || !layouts_[atom.ref]->is_sparse()) {
      continue;
    }
    const VariableSet variables = pattern_variables(model_, arguments_of(atom));
    const auto is_plain = [&](ExprId id) { return is_plain_pattern(model_, id); };
    if (std::ranges::all_of(atom.operands, is_plain) && variables.within(changing).empty() &&
        !variables.within(own).empty()) {
      return &atom;
    }
  }
  return nullptr;
}

std::optional<Candidates> Finder::all(const Question& question, std::size_t most) const {
  Candidates found;
  std::vector<VariableId> listed;
  std::vector<SortId> sorts;
  for (const VariableId variable : question.variables) {
    if (world_.plan().carried[variable]) {
      found.carried.push_back(variable);
    } else {
      found.columns.emplace_back(variable, model_.sort_of(variable));
      listed.push_back(variable);
      sorts.push_back(model_.variables[variable].sort);
    }
  }
  found.size = model_.sorts.count(sorts);
  if (found.size > most) return std::nullopt;
  found.row_starts.push_back(found.size);
  if (sorts.size() == 1) {
    found.columns[0] = Column::whole(found.columns[0].variable, model_.sorts[sorts[0]]);
    return found;
  }
  take_columns(found, list_combinations(model_, listed));
  return found;
}

// The literals and the atom may have one variable from around them, whose values are the keys.
std::optional<Listing> Finder::list(std::span<const Literal> literals, const Expr* atom,
                                    const VariableSet& own, const Level& outer) {
  VariableSet around = atom == nullptr ? VariableSet() : traits_.free_in(arguments_of(*atom));
  for (const Literal& literal : literals) around.add(traits_[literal.formula].free);
  around = around.without(own);
  if (around.size() > 1 || (around.empty() && outer.size != 1)) return std::nullopt;
  std::optional<Keys> keys;
  for (const VariableId variable : around) {
    if (!model_.sort_of(variable).is_finite() || outer.scope == root) return std::nullopt;
    Places room;
    const std::span places = outer.places_of(variable, room);
    keys.emplace(Keys{variable, {places.begin(), places.end()}});
  }
  std::optional<Held> held;
  if (atom != nullptr) held.emplace(Held{*atom, *layouts_[atom->ref]});
  return list_bindings(world_, literals, own, keys ? &*keys : nullptr, held ? &*held : nullptr);
}

Candidates Finder::find(const Question& question, const Level& outer) {
  std::vector<Literal> literals = literals_of(model_, question.formula);
  const VariableSet changing = changing_variables(question, literals, outer);
  const VariableSet own = VariableSet(question.variables).without(changing);
  const Expr* const atom = sparse_atom(literals, own, changing);
  std::erase_if(literals,
                [&](const Literal& literal) { return !is_fixed(literal.formula, changing); });
  const auto is_idle = [&](const Literal& literal) { return only_declares(model_, literal); };
  if (std::ranges::all_of(literals, is_idle) && atom == nullptr && outer.scope == root) {
    if (std::optional<Candidates> everything = all(question, limits::atoms)) {
      everything->proved = std::move(literals);
      return std::move(*everything);
    }
  }

  Candidates found{.proved = literals};
  for (const VariableId variable : question.variables) {
    if (own.contains(variable)) {
      found.columns.emplace_back(variable, model_.sort_of(variable));
    } else {
      found.carried.push_back(variable);
    }
  }
  if (std::optional<Listing> listing = list(literals, atom, own, outer)) {
    take_columns(found, std::move(*listing));
    return found;
  }
  const VariableSet around = traits_[question.formula.formula].free.without(own).without(changing);
  VariableSet bound = around;
  std::optional<SparseScan> scan;
  if (atom != nullptr) {
    scan.emplace(world_, *layouts_[atom->ref], arguments_of(*atom), bound);
    bound.add(scan->binds());
  }
  Join join = plan_join(model_, std::move(literals), bound, own);
  if (unbindable(model_, join) != none) {
    throw Obstacle{question.span, "a variable of an infinite sort is bound by what changes"};
  }
  const auto search = [&] {
    world_.search(join, [&](bool doubtful) {
      if (doubtful) found.proved.clear();
      for (Column& column : found.columns) column.add(world_[column.variable]);
      if (++found.size <= limits::atoms) return true;
      throw Obstacle{question.span, "it has too many instances that might hold"};
    });
  };
  outer.each(world_, around, [&] {
    scan ? scan->each(search) : search();
    found.row_starts.push_back(found.size);
  });
  return found;
}

}  // namespace ensue::native
