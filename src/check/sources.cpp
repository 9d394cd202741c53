// Which variable a search binds next, and where its values come from. A source only proposes:
// the conjunct that it was found in is tested like any other.
#include <fmt/core.h>

#include "check/compiler.hpp"
#include "check/delay.hpp"

namespace ensue::checking {
namespace {

// Up to here, trying every element costs less than an index of the atoms.
constexpr std::size_t few_tuples = 64;

// Whether the atoms that a trace does not list are sure not to match.
bool lists_all_matches(const Model& model, const Expr& atom) {
  const State& state = model.states[atom.ref];
  if (atom.op == Op::holds) return state.fallback.is_false();
  const Expr& wanted = model[atom.operands.back()];
  if (atom.op == Op::has_truth) return wanted.op == Op::constant && wanted.constant.is_true();
  return !state.fallback.is_definite();
}

}  // namespace

void Compiler::leaf_sources(const Formula& leaf, const VariableSet& unbound, bool takes_any,
                            std::vector<Source>& found) {
  const Expr& node = model()[leaf.expr];
  const auto bare = [&](ExprId id) {
    while (model()[id].op == Op::to_real) id = model()[id].operands[0];
    const Expr& side = model()[id];
    const bool is_open =
        side.op == Op::variable && unbound.contains(side.ref) && !is_axis(side.ref);
    return is_open ? side.ref : none;
  };
  if (node.op == Op::in_range && bare(node.operands[0]) != none) {
    found.push_back({Source::Kind::range, {bare(node.operands[0])}, leaf.expr, &leaf});
  }
  for (std::size_t i = 0; i < 2 && (node.op == Op::equal || node.op == Op::identical); ++i) {
    const VariableId variable = bare(node.operands[i]);
    if (variable != none) {
      found.push_back({Source::Kind::equation, {variable}, node.operands[1 - i], &leaf});
    }
  }
  if (!reads_state(node.op)) return;
  const VariableSet in_arguments = pattern_variables(model(), arguments_of(node)).within(unbound);
  const auto is_finite = [&](VariableId id) { return model().sort_of(id).is_finite(); };
  if (!takes_any && std::ranges::any_of(in_arguments, is_finite) &&
      (!lists_all_matches(model(), node) || is_growing[node.ref] ||
       model().sorts.count(sorts_of(model(), in_arguments)) <= few_tuples)) {
    return;
  }
  Source source{Source::Kind::atom, {}, leaf.expr, &leaf};
  for (const VariableId variable : pattern_variables(model(), patterns_of(node)).within(unbound)) {
    if (!is_axis(variable)) source.variables.push_back(variable);
  }
  if (!source.variables.empty()) found.push_back(std::move(source));
}

void Compiler::find_sources(const Formula& formula, const VariableSet& unbound,
                            std::vector<ExprId> frames, std::vector<Source>& found) {
  if (formula.kind == Formula::Kind::leaf && formula.sense.is_positive()) {
    const std::size_t first = found.size();
    leaf_sources(formula, unbound, false, found);
    for (std::size_t i = first; i < found.size(); ++i) found[i].frames = frames;
  }
  if (formula.kind == Formula::Kind::frame) {
    // Off the time line, a negated `at_interval` holds for every value.
    if (!formula.sense.is_positive() && model()[formula.expr].op == Op::at_interval) return;
    frames.push_back(formula.expr);
  } else if (formula.kind != Formula::Kind::all) {
    return;
  }
  for (const Formula* member : formula.members) find_sources(*member, unbound, frames, found);
}

bool Compiler::is_ready(const Source& source, const VariableSet& unbound) {
  const auto is_known = [&](ExprId id) { return !meet(free(id), unbound); };
  const auto is_placed = [&](ExprId frame) { return is_known(model()[frame].operands[1]); };
  if (!std::ranges::all_of(source.frames, is_placed)) return false;
  const Expr& node = model()[source.expr];
  if (source.kind == Source::Kind::equation) return is_known(source.expr);
  if (source.kind == Source::Kind::range) {
    return is_known(node.operands[1]) && is_known(node.operands[2]);
  }
  return free(source.expr).within(unbound).size() == source.variables.size();
}

// Whether it gives just the value of one atom, which is found without knowing that value.
bool Compiler::has_one_value(const Source& source) {
  if (source.kind != Source::Kind::atom) return false;
  const Expr& read = model()[source.expr];
  const VariableSet own(source.variables);
  const auto needs_own = [&](ExprId id) { return meet(free(id), own); };
  const auto time_of = [&](ExprId frame) { return model()[frame].operands[1]; };
  return read.op == Op::has_value && model()[read.operands.back()].op == Op::variable &&
         std::ranges::none_of(arguments_of(read), needs_own) &&
         std::ranges::none_of(source.frames, needs_own, time_of);
}

// Whether the formula is `no` (`yes`, if mirrored) for all values of the source's variable but
// those of the leaves that this adds to it.
bool Compiler::restricts(const Formula& formula, bool is_mirrored, const VariableSet& unbound,
                         Source& source) {
  const VariableId variable = source.variables[0];
  if (!formula.free.contains(variable)) return false;
  const auto does = [&](const Formula* member) {
    return restricts(*member, is_mirrored, unbound, source);
  };
  switch (formula.kind) {
    case Formula::Kind::leaf: {
      if (formula.sense.is_positive() == is_mirrored) return false;
      std::vector<Source> found;
      leaf_sources(formula, VariableSet(source.variables), true, found);
      VariableSet unknown = formula.free.without(source.leaf->free);
      add_all(unknown, unbound);
      unknown.add(now());
      if (found.empty() || (found[0].kind != Source::Kind::atom && !is_ready(found[0], unknown))) {
        return false;
      }
      source.parts.push_back(found[0]);
      return true;
    }
    case Formula::Kind::mirror:
      return restricts(*formula.members[0], !is_mirrored, unbound, source);
    case Formula::Kind::all:
    case Formula::Kind::exists:
    case Formula::Kind::any:
      return (formula.kind == Formula::Kind::any) == is_mirrored
                 ? std::ranges::any_of(formula.members, does)
                 : std::ranges::all_of(formula.members, does);
    default: return !formula.members.empty() && does(formula.members[0]);
  }
}

Source Compiler::numbered(Source anywhere) {
  anywhere.number = parts_.size();
  std::set<ExprId>& leaves = parts_.emplace_back();
  for (const Source& part : anywhere.parts) leaves.insert(part.leaf->expr);
  return anywhere;
}

// An atom outside the trace rules out no value, but the other conjuncts may rule out all.
Source Compiler::with_spares(Source source, const Pool& pool) {
  const VariableSet unbound(pool.variables);
  const bool is_single = source.variables.size() == 1;
  Source last{Source::Kind::anywhere, source.variables};
  for (const Formula* conjunct : pool.conjuncts) {
    std::vector<Source> found;
    find_sources(*conjunct, unbound, {}, found);
    std::erase_if(found, [&](const Source& other) {
      return other.variables != source.variables || !is_ready(other, unbound);
    });
    last.leaf = conjunct;
    if (found.empty() && is_single) restricts(*conjunct, false, unbound, last);
    std::ranges::copy_if(found, std::back_inserter(source.spares), [&](const Source& other) {
      return other.leaf != source.leaf || other.frames != source.frames;
    });
  }
  const bool is_finite = is_single && model().sort_of(source.variables[0]).is_finite();
  source.spares.push_back(is_finite ? Source{Source::Kind::sort, source.variables}
                                    : numbered(std::move(last)));
  return source;
}

Source Compiler::choose_source(const Pool& pool) {
  const VariableSet unbound(pool.variables);
  std::vector<Source> found;
  for (const Formula* conjunct : pool.conjuncts) find_sources(*conjunct, unbound, {}, found);
  // The other side of an equation may have no value, and then leaves nothing to test the rest of
  // the conjuncts with. An atom with one value at a time is as quick, and has no such gap.
  VariableSet read_as_values;
  for (const Source& source : found) {
    if (has_one_value(source)) read_as_values.add(source.variables);
  }
  std::erase_if(found, [&](const Source& source) {
    return source.kind == Source::Kind::equation && !is_pure(model(), source.expr) &&
           read_as_values.contains(source.variables[0]);
  });
  for (const auto kind : {Source::Kind::equation, Source::Kind::atom, Source::Kind::range}) {
    for (const Source& source : found) {
      if (source.kind == kind && is_ready(source, unbound)) return with_spares(source, pool);
    }
  }
  const auto on_its_own = [&](VariableId variable) -> std::optional<Source> {
    if (model().sort_of(variable).is_finite()) return Source{Source::Kind::sort, {variable}};
    for (const Formula* conjunct : pool.conjuncts) {
      Source source{Source::Kind::anywhere, {variable}, none, conjunct};
      if (restricts(*conjunct, false, unbound, source)) return numbered(std::move(source));
    }
    return std::nullopt;
  };
  // What no atom can give is bound before any time, so that each of its values gets one sweep.
  // But a delay comes after the time that it is added to.
  for (const VariableId variable : pool.variables) {
    const auto gives = [&](const Source& source) {
      return std::ranges::count(source.variables, variable) > 0;
    };
    if (is_axis(variable) || std::ranges::any_of(found, gives)) continue;
    const std::optional<Delay> delay = delay_in(*this, pool.conjuncts, variable);
    if (delay && has_loose(free(delay->time).within(unbound))) continue;
    if (const auto source = on_its_own(variable)) return *source;
  }
  // A time that is tied to one outside comes first, so that a chain is followed link by link.
  for (const bool must_be_tied : {true, false}) {
    for (const VariableId variable : pool.variables) {
      const auto ties = [&](const Formula* conjunct) {
        return conjunct->free.contains(variable) && has_loose(conjunct->free.without(unbound));
      };
      if (is_axis(variable) && (!must_be_tied || std::ranges::any_of(pool.conjuncts, ties))) {
        return {Source::Kind::axis, {variable}};
      }
    }
  }
  for (const VariableId variable : pool.variables) {
    if (const auto source = on_its_own(variable)) return *source;
  }
  const Variable& variable = model().variables[pool.variables[0]];
  throw Error(variable.span,
              fmt::format("`{}` can take infinitely many values, and the trace does not say which",
                          variable.name),
              "let it stand in an atom that must hold, or give it a finite sort");
}

}  // namespace ensue::checking
