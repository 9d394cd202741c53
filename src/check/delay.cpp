#include "check/delay.hpp"

namespace ensue::checking {
namespace {

bool are_alike(const Model& model, ExprId a, ExprId b) {
  const auto alike = [&](ExprId x, ExprId y) { return are_alike(model, x, y); };
  return model[a].op == model[b].op && model[a].ref == model[b].ref &&
         model[a].constant == model[b].constant &&
         std::ranges::equal(model[a].operands, model[b].operands, alike);
}

bool is_same_everywhere(Op op) {
  return !depends_on_run(op) || op == Op::exact_time || op >= Op::interval_begin;
}

// Goes through all uses of the variable.
class DelayFinder {
 public:
  struct Place {
    bool is_time = false;
    bool is_nested = false;  ///< It may be read at another time, or in another run.
    bool is_moved = false;   ///< It does not follow the current time.
  };

  DelayFinder(Dependence& dependence, VariableId variable)
      : dependence_(dependence), model_(dependence.model()), variable_(variable) {}

  Delay delay;

  bool fits(const Formula& formula, Place place) {
    if (formula.kind == Formula::Kind::leaf || formula.kind >= Formula::Kind::until)
      return fits(formula.expr, place);
    if (formula.kind == Formula::Kind::frame) {
      const Expr& frame = model_[formula.expr];
      if (!fits(frame.operands[1], place_of(frame, 1, place))) return false;
      place = place_of(frame, 0, place);
    }
    return std::ranges::all_of(formula.members,
                               [&](const Formula* part) { return fits(*part, place); });
  }

 private:
  static Place place_of(const Expr& node, std::size_t operand, Place outer) {
    if (is_frame(node.op) && operand == 1)
      return {node.op == Op::at, outer.is_nested, outer.is_moved};
    return {node.op == Op::interval_of, outer.is_nested || !is_same_everywhere(node.op),
            outer.is_moved || node.op == Op::at || node.op == Op::at_interval};
  }

  bool has_variable(ExprId id) { return dependence_.free(id).contains(variable_); }

  bool fits(ExprId id, Place place) {
    const Expr& node = model_[id];
    if (!has_variable(id)) {
      for (const VariableId key : dependence_.free(id)) {
        if (key != dependence_.now() || !place.is_moved) delay.keys.add(key);
      }
      return true;
    }
    if (place.is_time) return is_the_time(id, place);
    if (!place.is_moved &&
        (reads_state(node.op) || is_temporal(node.op) || node.op == Op::step_before))
      return false;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      if (!fits(node.operands[i], place_of(node, i, place))) return false;
    }
    return node.op != Op::variable;
  }

  bool is_the_time(ExprId id, Place place) {
    bool is_steady = true;
    if (place.is_nested)
      walk(model_, id, [&](ExprId part) { is_steady &= is_same_everywhere(model_[part].op); });
    if (delay.time == none) delay.time = id;
    return is_steady && are_alike(model_, delay.time, id) && moves_evenly(id, false);
  }

  // Whether equal steps of the variable give equal steps of the time. Doubles are trusted with just
  // one addition.
  bool moves_evenly(ExprId id, bool is_exact) {
    const Expr& node = model_[id];
    if (!has_variable(id) || node.op == Op::variable) return true;
    if (node.op == Op::exact_time) return moves_evenly(node.operands[0], true);
    const auto varies = [&](ExprId part) { return has_variable(part); };
    const bool is_linear =
        node.op == Op::to_real || node.op == Op::add || node.op == Op::subtract ||
        (is_exact && node.op == Op::multiply && !std::ranges::all_of(node.operands, varies));
    return is_linear && std::ranges::all_of(node.operands, [&](ExprId part) {
             return is_exact ? moves_evenly(part, true)
                             : !varies(part) || model_[part].op == Op::variable;
           });
  }

  Dependence& dependence_;
  const Model& model_;
  VariableId variable_;
};

}  // namespace

std::optional<Delay> delay_in(Dependence& dependence, const Formulas& conjuncts,
                              VariableId variable) {
  const Sort& sort = dependence.model().sort_of(variable);
  if (sort.shape != Sort::Shape::range || sort.size < 2 || dependence.is_axis(variable))
    return std::nullopt;
  DelayFinder finder(dependence, variable);
  VariableSet outside;
  for (const Formula* conjunct : conjuncts) {
    if (!conjunct->free.contains(variable)) continue;
    if (!finder.fits(*conjunct, {})) return std::nullopt;
    add_all(outside, conjunct->free);
  }
  Delay& delay = finder.delay;
  if (delay.time == none) return std::nullopt;
  delay.keys = delay.keys.within(outside);
  const VariableSet& in_time = dependence.free(delay.time);
  const auto is_axis = [&](VariableId key) { return dependence.is_axis(key); };
  const bool slides = dependence.has_loose(in_time) && outside.covers(in_time) &&
                      std::ranges::none_of(delay.keys, is_axis);
  return slides ? std::optional(delay) : std::nullopt;
}

}  // namespace ensue::checking
