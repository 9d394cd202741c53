// Quantifiers and aggregates. An index yields bindings in an order that depends on the run's past,
// so nothing here may depend on that order.
#include "model/aggregates.hpp"

#include "engine/world/world.hpp"
#include "model/operators.hpp"

namespace ensue {

Join& World::join_of(ExprId binder) {
  std::unique_ptr<Join>& join = binder_joins_[binder];
  if (!join) join = std::make_unique<Join>(plan_join(model(), binder));
  return *join;
}

Value World::quantify(ExprId id) {
  const Expr& node = model()[id];
  const Value decisive = Value::truth(node.op == Op::exists);
  Value result = negate_truth(decisive);
  search(join_of(id), [&](bool doubtful) {
    const Value value = doubtful ? evaluate(node.operands[0]) : decisive;
    if (value.is_failure() && value.kind() == result.kind()) {
      result = first_failure(model().terms, result, value);
    } else {
      result = node.op == Op::exists ? disjoin(result, value) : conjoin(result, value);
    }
    return result != decisive;
  });
  return result;
}

Value World::aggregate(ExprId id) {
  const Expr& node = model()[id];
  absl::InlinedVector<VariableId, 4> keys;
  for (const VariableId local : node.locals) {
    if (!plan_.carried[local]) keys.push_back(local);
  }
  Aggregate total(model(), id, keys);
  search(join_of(id), [&](bool doubtful) {
    const Value condition = doubtful ? evaluate(node.operands[0]) : Value::truth(true);
    if (condition.is_true()) {
      total.add(*this, node.op == Op::count ? condition : evaluate(node.operands[1]));
    } else if (condition.is_failure()) {
      total.add(*this, condition);
    }
    return true;
  });
  return total.result();
}

}  // namespace ensue
