#include "check/tally.hpp"

#include <utility>

#include "model/evaluator.hpp"
#include "model/operators.hpp"

namespace ensue::checking {

bool Tally::add_rare(Value value, Period stretch) {
  static const Expr finite{.op = Op::finite, .operands = {none}};
  static const Expr larger{.op = Op::maximum, .operands = {none, none}};
  static const Expr smaller{.op = Op::minimum, .operands = {none, none}};
  if (failure_.is_failure() || first_) return false;
  if (node_->op == Op::final) {
    result_ = value;
    return true;
  }
  if (value.is(Kind::real)) value = apply(finite, node_->operands[0], value);
  if (value.is(Kind::term)) value = Value::fault(Fault::not_a_number, node_->operands[0], value);
  if (value.is(Kind::fault)) failure_ = value;
  if (!value.is_definite() || value.is_false()) return !failure_.is_failure();
  // A single instant takes no time.
  const Position length = (stretch.to & ~1) - (stretch.from & ~1);
  length_ += length;
  if (node_->op == Op::first_time) first_ = Time(stretch.from & ~1, unit_);
  if (node_->op == Op::highest || node_->op == Op::lowest) {
    value = typed(value, node_->type);
    result_ = apply(node_->op == Op::highest ? larger : smaller, id,
                    result_.is_definite() ? result_ : value, value);
  }
  if (node_->op == Op::average) {
    if (result_.is_definite() && value.as_real() != result_.as_real()) {
      area_ += result_.as_real() * units(std::exchange(latest_length_, 0));
    }
    result_ = value;
    latest_length_ += length;
  }
  return !first_;
}

void Tally::count_in(Position unit) {
  const auto recount = [&](Position length) { return (Time(length, unit_) * unit).numerator(); };
  if (unit_ != 0 && unit != unit_) {
    length_ = recount(length_);
    latest_length_ = recount(latest_length_);
  }
  unit_ = unit;
}

Value Tally::result() const {
  if (settled_) return settled_->is_definite() ? typed(*settled_, node_->type) : Value::absent(id);
  if (failure_.is_failure()) return failure_;
  if (node_->op == Op::duration) return Value::real(length_ == 0 ? 0 : units(length_));
  if (first_) return Value::real(first_->real());
  if (node_->op == Op::final) return result_;
  if (!result_.is_definite()) return Value::absent(id);
  if (node_->op != Op::average) return typed(result_, node_->type);
  if (latest_length_ == length_) return typed(result_, Type::real);
  const double area = area_ + (result_.as_real() * units(latest_length_));
  return Value::real(area / units(length_));
}

}  // namespace ensue::checking
