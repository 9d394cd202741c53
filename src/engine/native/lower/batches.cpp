#include "engine/native/lower/batches.hpp"

#include <numeric>
#include <ranges>

#include "base/limits.hpp"

namespace ensue::native {
namespace {

/// So few instances are compared with the position of a loop, and need no columns.
constexpr std::size_t few_instances = 4;
/// Up to this many instances for one atom, each is a layer of vectors; past it, a row is cheaper.
constexpr std::size_t few_layers = 2;
constexpr std::size_t most_layers = 64;

class Batcher {
 public:
  Batcher(Expressions& expressions, const Candidates& candidates, const Effect& effect,
          absl::FunctionRef<void(const Batch&)> visit)
      : expressions_(expressions),
        algebra_(expressions.algebra),
        candidates_(candidates),
        effect_(effect),
        layout_(*expressions.layouts[effect.state]),
        scope_(expressions.scope_of(layout_)),
        visit_(visit) {}

  void run(bool needs_lines) {
    Aims aims = aims_of(expressions_, candidates_, effect_);
    aims.targets = layout_.positions(std::move(aims.targets));
    if (expressions_.is_unrolled(layout_) || aims.targets.size() <= few_instances) {
      return visit_each_atom(aims);
    }
    if (is_one_to_one(aims)) return visit_loop(candidates_.columns, yes);
    const std::size_t layers = group_by_atom(aims);
    visit_group(std::span(instances_).first(starts_[1]), none, algebra_.integer(Layout::outside));
    if (layers <= (needs_lines ? most_layers : few_layers)) {
      for (std::size_t layer = 0; layer < layers; ++layer) visit_layer(layer);
    } else if (needs_lines) {
      throw Obstacle{effect_.span, "it times many instances for each of many atoms"};
    } else {
      visit_rows();
    }
  }

 private:
  // Row 0 has the instances that set no atom.
  static std::size_t row_of(Word target) { return Layout::is_position(target) ? target + 1 : 0; }

  bool is_one_to_one(const Aims& aims) const {
    return aims.each == 1 &&
           std::ranges::equal(aims.targets, std::views::iota(Word{0}, Word{layout_.size()}));
  }

  void visit_each_atom(const Aims& aims) {
    std::map<std::size_t, std::vector<std::uint32_t>> rows;
    for (std::size_t i = 0; i < aims.targets.size(); ++i) {
      rows[row_of(aims.targets[i])].push_back(i / aims.each);
    }
    for (const auto& [row, instances] : rows) {
      const auto atom = static_cast<std::int64_t>(row) - 1;
      const std::size_t slot = atom < 0 ? none : scope_ == root ? row - 1 : 0;
      visit_group(instances, slot, algebra_.integer(atom < 0 ? Layout::outside : atom));
    }
  }

  // Gives the most instances that any atom has.
  std::size_t group_by_atom(const Aims& aims) {
    starts_.assign(layout_.size() + 2, 0);
    for (const Word target : aims.targets) ++starts_[row_of(target)];
    const std::size_t most = *std::max_element(starts_.begin() + 1, starts_.end());
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    instances_.resize(aims.targets.size());
    for (std::size_t i = aims.targets.size(); i-- > 0;) {
      instances_[--starts_[row_of(aims.targets[i])]] = i / aims.each;
    }
    return most;
  }

  std::span<const std::uint32_t> row(std::size_t atom) const {
    return std::span(instances_).subspan(starts_[atom + 1], starts_[atom + 2] - starts_[atom + 1]);
  }

  std::vector<Column> columns_of(std::span<const std::uint32_t> instances) const {
    std::vector<Column> columns;
    columns.reserve(candidates_.columns.size());
    for (const Column& column : candidates_.columns) columns.push_back(column.picked(instances));
    return columns;
  }

  // For each atom one of its instances, and where it has no such, any instance at all.
  std::vector<std::uint32_t> one_each(std::size_t layer, NodeId& mask) {
    std::vector<std::uint32_t> chosen(layout_.size(), instances_.back());
    Words has_one(layout_.size());
    for (std::size_t atom = 0; atom < layout_.size(); ++atom) {
      if (row(atom).size() <= layer) continue;
      chosen[atom] = row(atom)[layer];
      has_one[atom] = 1;
    }
    mask = algebra_.column(scope_, Rep::flag, std::move(has_one));
    return chosen;
  }

  void visit_group(std::span<const std::uint32_t> instances, std::size_t slot, NodeId target) {
    const bool is_in_loop = slot != none && scope_ != root;
    const NodeId mask = is_in_loop ? algebra_.equal(algebra_.position(scope_), target) : yes;
    if (instances.size() > expressions_.most_unrolled) {
      Levels levels(expressions_.top);
      const ScopeId loop = algebra_.loop(instances.size());
      levels.enter(loop, instances.size(), columns_of(instances));
      return visit_({levels, slot, target, yes, loop});
    }
    for (const std::uint32_t instance : instances) {
      Levels levels(expressions_.top);
      for (const Column& column : candidates_.columns) levels.bind(column, instance);
      visit_({levels, slot, target, mask});
    }
  }

  void visit_loop(std::vector<Column> columns, NodeId mask) {
    Levels levels(expressions_.top);
    levels.enter(scope_, layout_.size(), std::move(columns));
    visit_({levels, 0, algebra_.position(scope_), mask});
  }

  void visit_layer(std::size_t layer) {
    NodeId mask = no;
    std::vector<Column> columns = columns_of(one_each(layer, mask));
    visit_loop(std::move(columns), mask);
  }

  // A variable that the atom determines is bound outside the rows, where it can have them skipped.
  void visit_rows() {
    NodeId mask = no;
    const std::vector<std::uint32_t> firsts = one_each(0, mask);
    std::vector<Column> outer;
    std::vector<Column> inner;
    for (const Column& column : candidates_.columns) {
      bool is_determined = true;
      for (std::size_t atom = 0; is_determined && atom < layout_.size(); ++atom) {
        is_determined = std::ranges::all_of(row(atom), [&](std::uint32_t instance) {
          return column[instance] == column[firsts[atom]];
        });
      }
      (is_determined ? outer : inner)
          .push_back(column.picked(is_determined ? std::span(firsts)
                                                 : std::span(instances_).subspan(starts_[1])));
    }
    Words row_starts(starts_.begin() + 1, starts_.end());
    for (Word& start : row_starts) start -= starts_[1];
    const ScopeId rows = algebra_.loop(scope_, row_starts);
    Levels levels(expressions_.top);
    levels.enter(scope_, layout_.size(), std::move(outer));
    levels.enter(rows, instances_.size() - starts_[1], std::move(inner), std::move(row_starts));
    visit_({levels, 0, algebra_.position(scope_), mask, rows});
  }

  Expressions& expressions_;
  Algebra& algebra_;
  const Candidates& candidates_;
  const Effect& effect_;
  const Layout& layout_;
  ScopeId scope_;
  absl::FunctionRef<void(const Batch&)> visit_;
  std::vector<std::uint32_t> instances_;  ///< By atom.
  Words starts_;
};

}  // namespace

bool are_changing(Expressions& expressions, std::span<const ExprId> arguments) {
  const auto is_carried = [&](VariableId variable) {
    return expressions.world.plan().carried[variable];
  };
  return std::ranges::any_of(arguments, [&](ExprId id) {
    return expressions.traits[id].changes ||
           std::ranges::any_of(expressions.traits[id].free, is_carried);
  });
}

Aims aims_of(Expressions& expressions, const Candidates& candidates, const Effect& effect) {
  World& world = expressions.world;
  const Model& model = expressions.model;
  std::vector<std::size_t> fixed;
  std::vector<std::size_t> changing;
  std::vector<SortId> sorts;
  for (std::size_t i = 0; i < effect.arguments.size(); ++i) {
    const Traits::Entry& argument = expressions.traits[effect.arguments[i]];
    const bool changes =
        argument.changes || !argument.free.within(VariableSet(candidates.carried)).empty();
    (changes ? changing : fixed).push_back(i);
    if (changes) sorts.push_back(model.states[effect.state].arguments[i]);
  }
  const std::size_t options = model.sorts.count(sorts);
  if (options > limits::atoms || options * candidates.size > limits::atoms) {
    throw Obstacle{effect.span, "its instances might set too many atoms"};
  }
  const Layout& layout = *expressions.layouts[effect.state];
  if (changing.empty() && are_plain(model, effect.arguments, layout)) {
    Places room;
    return {1, layout.ranks_of([&](std::size_t i) {
              const VariableId variable = model[effect.arguments[i]].ref;
              return std::ranges::find(candidates.columns, variable, &Column::variable)
                  ->places(candidates.size, room);
            })};
  }
  Aims aims{std::max<std::size_t>(options, 1), {}};
  aims.targets.reserve(aims.each * candidates.size);
  Tuple arguments(effect.arguments.size());
  for (std::uint32_t instance = 0; instance < candidates.size; ++instance) {
    for (const Column& column : candidates.columns) world[column.variable] = column[instance];
    for (const std::size_t i : fixed) arguments[i] = world.argument(effect.arguments[i]);
    if (options == 0) aims.targets.push_back(static_cast<Word>(Layout::outside));
    for (std::size_t option = 0; option < options; ++option) {
      if (!changing.empty()) {
        const std::vector<Value> tuple = model.sorts.tuple(sorts, option);
        for (std::size_t i = 0; i < changing.size(); ++i) arguments[changing[i]] = tuple[i];
      }
      aims.targets.push_back(layout.rank(arguments));
    }
  }
  return aims;
}

void for_each_batch(Expressions& expressions, const Candidates& candidates, const Effect& effect,
                    bool needs_lines, absl::FunctionRef<void(const Batch&)> visit) {
  Batcher(expressions, candidates, effect, visit).run(needs_lines);
}

}  // namespace ensue::native
