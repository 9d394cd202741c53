#include "model/properties.hpp"

#include <map>

namespace ensue {
namespace {

class Settler {
 public:
  explicit Settler(Model& model) : model_(model) {}

  // `stands_for_time`: it is compared with a time, or says when to read.
  ExprId settle(ExprId id, bool in_run, bool stands_for_time = false) {
    const Part part = visit(id, in_run);
    const Expr& node = model_[part.id];
    const bool is_of_times = part.is_time || (stands_for_time && part.is_fixed);
    if (!is_of_times || !is_exact(node.op)) return part.id;
    return model_.add(
        {.op = Op::exact_time, .type = Type::real, .operands = {part.id}, .span = node.span});
  }

 private:
  struct Part {
    ExprId id;
    bool is_time;   ///< It is a time, or computed from times and fixed numbers alone.
    bool is_fixed;  ///< It does not depend on the run.
  };

  static bool is_exact(Op op) { return op >= Op::negate && op <= Op::divide; }

  bool is_time(const Expr& node) const {
    if (node.op == Op::variable) return model_.variables[node.ref].over == Variable::Over::steps;
    return node.op == Op::time || node.op == Op::start || node.op == Op::last ||
           node.op == Op::exact_time || node.op == Op::first_time || node.op == Op::duration;
  }

  Part visit(ExprId id, bool in_run) {
    if (const auto known = parts_.find({id, in_run}); known != parts_.end()) return known->second;
    Expr node = model_[id];
    Part part{id, is_time(node), !depends_on_run(node.op)};
    if (in_run && (node.op == Op::parameter || node.op == Op::step)) {
      node.ref = model_.terms.symbol(node.op == Op::step ? "dt" : model_.parameters[node.ref].name);
      node.op = Op::run_parameter;
    }
    bool has_time = false;
    bool has_other = false;
    const auto is_in_run = [&](std::size_t i) {
      return in_run || (node.op == Op::in_run && i == 0);
    };
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const Part operand = visit(node.operands[i], is_in_run(i));
      has_time |= operand.is_time;
      has_other |= !operand.is_time && !operand.is_fixed;
      part.is_fixed &= operand.is_fixed;
    }
    if (is_exact(node.op) || node.op == Op::in_run) part.is_time = has_time && !has_other;
    const bool compares_times = has_time && node.op >= Op::less && node.op <= Op::not_equal;
    const bool is_within_time = node.op == Op::exact_time || (part.is_time && is_exact(node.op));
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      ExprId& operand = node.operands[i];
      operand = is_within_time ? visit(operand, in_run).id
                               : settle(operand, is_in_run(i),
                                        compares_times || (node.op == Op::at && i == 1));
    }
    if (node.op != model_[id].op || node.operands != model_[id].operands) {
      part.id = model_.add(std::move(node));
    }
    return parts_[{id, in_run}] = part;
  }

  Model& model_;
  std::map<std::pair<ExprId, bool>, Part> parts_;
};

}  // namespace

ExprId settle_property(Model& model, ExprId id) { return Settler(model).settle(id, false); }

}  // namespace ensue
