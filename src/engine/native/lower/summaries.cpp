#include "engine/native/lower/summaries.hpp"

#include <cfloat>

namespace ensue::native {
namespace {

class Summaries {
 public:
  Summaries(Expressions& expressions, const Clock& clock)
      : expressions_(expressions),
        algebra_(expressions.algebra),
        model_(expressions.model),
        clock_(clock) {}

  Lowered lower(ExprId id) {
    const Expr& node = model_[id];
    if (is_pure(model_, id)) return expressions_.lower(id, expressions_.top, yes);
    if (node.op == Op::always || node.op == Op::eventually || node.op == Op::forall)
      return throughout(id);
    if (is_measure(node.op)) return measure(node);
    const bool is_operation = node.op >= Op::negate && node.op <= Op::identical;
    if (!is_operation && (node.op < Op::negation || node.op > Op::disjunction)) refuse(node);
    std::vector<Lowered> parts;
    NodeId is_unsure = no;
    for (const ExprId operand : node.operands) {
      is_unsure =
          algebra_.either(is_unsure, algebra_.indefinite(parts.emplace_back(lower(operand))));
    }
    Lowered result = is_operation ? algebra_.apply(node, parts.front(), parts.back(), yes)
                     : node.op == Op::negation    ? algebra_.negation(parts[0])
                     : node.op == Op::conjunction ? algebra_.conjunction(parts)
                                                  : algebra_.disjunction(parts);
    result.fault = algebra_.either(is_unsure, algebra_.indefinite(result));
    return result;
  }

 private:
  [[noreturn]] static void refuse(const Expr& node) {
    throw Obstacle{node.span, "it needs the history of the run"};
  }

  void require_sorts(const Expr& node) const {
    const auto is_time = [&](VariableId local) {
      return model_.variables[local].over != Variable::Over::sort;
    };
    if (std::ranges::any_of(node.locals, is_time)) refuse(node);
  }

  void require_present(const Expr& node) const {
    walk(model_, node.operands[0], [&](ExprId id) {
      if (model_[id].op >= Op::fold) refuse(node);
      require_sorts(model_[id]);
    });
  }

  // That it is this operator without bounds, perhaps within `forall` and `&`.
  void require_unbounded(const Expr& node, Op op) const {
    if (node.op == Op::forall || node.op == Op::conjunction) {
      require_sorts(node);
      for (const ExprId operand : node.operands) require_unbounded(model_[operand], Op::always);
      return;
    }
    if (node.op != op || node.operands.size() > 2 ||
        canonical(model_[node.operands[1]].constant) != Value::integer(0)) {
      refuse(node);
    }
    require_present(node);
  }

  Lowered throughout(ExprId id) {
    const Expr& node = model_[id];
    require_unbounded(node, node.op);
    const Lowered formula = expressions_.lower(node.op == Op::eventually ? node.operands[0] : id,
                                               expressions_.top, yes);
    const NodeId holds = node.op != Op::eventually
                             ? algebra_.flip(algebra_.ever(algebra_.flip(formula.value)))
                             : algebra_.ever(formula.value);
    return {
        .type = Type::truth, .value = holds, .fault = algebra_.ever(algebra_.indefinite(formula))};
  }

  NodeId units(NodeId ticks) {
    return algebra_.make(Code::divide, ticks,
                         algebra_.real(static_cast<double>(clock_.ticks_per_unit)));
  }
  /// A sum of ticks, as a real, over the steps so far in which the flag was set.
  NodeId length_where(NodeId flag) {
    return algebra_.recurrence(root, Rep::real, 0, [&](NodeId before) {
      return algebra_.make(Code::add, before,
                           algebra_.select(flag, step_length(), algebra_.real(0)));
    });
  }
  NodeId step_length() { return algebra_.real(static_cast<double>(clock_.step)); }

  Lowered measure(const Expr& node) {
    require_present(node);
    const Lowered value = expressions_.lower(node.operands[0], expressions_.top, yes);
    if (value.type == Type::term || value.is_vague) refuse(node);
    NodeId is_unsure = algebra_.indefinite(value);
    if (value.type == Type::real)
      is_unsure = algebra_.either(is_unsure, algebra_.make(Code::not_finite, value.value));
    if (node.op == Op::final) return {.type = value.type, .value = value.value, .fault = is_unsure};
    Lowered result{.type = Type::real, .value = nothing, .fault = algebra_.ever(is_unsure)};
    if (node.op == Op::duration) {
      result.value = units(length_where(value.value));
    } else if (node.op == Op::first_time) {
      result.unknown = algebra_.flip(algebra_.ever(value.value));
      result.value = units(algebra_.make(Code::add, length_where(result.unknown),
                                         algebra_.real(static_cast<double>(clock_.start))));
    } else if (node.op == Op::average) {
      result.value = average(algebra_.as_real(value));
    } else {
      result.type = value.type;
      result.value = extreme(node.op == Op::highest, value);
    }
    return result;
  }

  NodeId extreme(bool is_highest, const Lowered& value) {
    const Value first = value.type == Type::real
                            ? Value::real(is_highest ? -DBL_MAX : DBL_MAX)
                            : Value::integer(is_highest ? INT64_MIN : INT64_MAX);
    return algebra_.recurrence(
        root, rep_of(value.type), word_of(first, value.type), [&](NodeId before) {
          const NodeId is_better =
              is_highest ? algebra_.less(before, value.value) : algebra_.less(value.value, before);
          return algebra_.select(is_better, value.value, before);
        });
  }

  // The area grows by one product for each stretch in which the value stays the same.
  NodeId average(NodeId value) {
    const NodeId latest = algebra_.delayed(value, 1);
    const NodeId goes_on = algebra_.equal(value, latest);
    const NodeId zero = algebra_.real(0);
    NodeId ended = nothing;
    const NodeId stretch = algebra_.recurrence(root, Rep::real, 0, [&](NodeId before) {
      ended = algebra_.select(goes_on, zero, algebra_.make(Code::multiply, latest, units(before)));
      return algebra_.make(Code::add, algebra_.select(goes_on, before, zero), step_length());
    });
    const NodeId closed = algebra_.recurrence(
        root, Rep::real, 0, [&](NodeId before) { return algebra_.make(Code::add, before, ended); });
    const NodeId length = length_where(yes);
    const NodeId area =
        algebra_.make(Code::add, closed, algebra_.make(Code::multiply, value, units(stretch)));
    return algebra_.select(algebra_.equal(stretch, length), value,
                           algebra_.make(Code::divide, area, units(length)));
  }

  Expressions& expressions_;
  Algebra& algebra_;
  const Model& model_;
  const Clock& clock_;
};

}  // namespace

Lowered lower_summary(Expressions& expressions, const Clock& clock, ExprId id) {
  const Tick length = clock.end - clock.start;
  if (length % clock.step != 0 ||
      !Bounds{static_cast<double>(clock.start), static_cast<double>(clock.end)}.is_exact()) {
    throw Obstacle{expressions.model.time_span,
                   "its last step is cut short, or its times are too fine"};
  }
  return Summaries(expressions, clock).lower(id);
}

}  // namespace ensue::native
