// Computes expressions. On its own it knows constants, parameters and bound variables; whoever
// has a run to look at derives from it and answers `consult`.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace ensue {

class Evaluator {
 public:
  explicit Evaluator(const Model& model) : model_(model), bindings_(model.variables.size()) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  const Model& model() const { return model_; }
  /// Only variables that the model had when this evaluator was made.
  Value& operator[](VariableId variable) { return bindings_[variable]; }

  Value evaluate(ExprId id);
  /// In an argument's place, where a variable gives its value as stored.
  Value argument(ExprId id) {
    const Expr& node = model_[id];
    if (node.op == Op::variable) return bindings_[node.ref];
    return node.op == Op::constant ? node.constant : evaluate(id);
  }
  /// As a time: `+ - * /` are computed in fractions. Throws an Error if it gives no number.
  Time exact(ExprId id);

 protected:
  /// Answers for a node that depends on the run. Here it throws an Error.
  virtual Value consult(ExprId id);

 private:
  Value operand(ExprId id);
  /// Of arithmetic whose type is real. What its operands fail with goes into `failure`.
  double compute(const Expr& node, Value& failure);
  double real_operand(ExprId id, Value& failure);
  Value evaluate_rare(ExprId id);
  Value build(const Expr& compound);
  Value in_range(const Expr& node, ExprId id);

  const Model& model_;
  std::vector<Value> bindings_;
};

/// A stored number as an expression of this type gives it.
constexpr Value typed(Value value, Type type) {
  return type == Type::real && value.is(Kind::integer) ? Value::real(value.as_real()) : value;
}

/// Words a failure, at the place that caused it: "`level(3)` has no value".
Diagnostic describe(const Model& model, Value failure);

}  // namespace ensue
