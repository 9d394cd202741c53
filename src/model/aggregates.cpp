#include "model/aggregates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "model/operators.hpp"
#include "model/summation.hpp"

namespace ensue {

Value first_failure(const Terms& terms, Value a, Value b) {
  if (a.where() != b.where()) return a.where() < b.where() ? a : b;
  if (a.cause() != b.cause()) return a.cause() < b.cause() ? a : b;
  return terms.compare(a.culprit(), b.culprit()) <= 0 ? a : b;
}

double weight_of(Op op, Value term) {
  if (!term.is_number()) return 0;
  const double x = term.as_real();
  if (op == Op::least || op == Op::greatest) return op == Op::least ? -x : x;
  return op == Op::product ? std::abs(std::log(std::abs(x))) : std::abs(x);
}

void Aggregate::add(Evaluator& bindings, Value term) {
  if (term.is(Kind::term)) term = Value::fault(Fault::not_a_number, model_[id_].operands[1], term);
  if (term.is_failure()) {
    term = term.as_fault();
    failure_ = failure_.is_failure() ? first_failure(model_.terms, failure_, term) : term;
    return;
  }
  ++count_;
  if (!term.is_number()) return;
  terms_.push_back(term);
  for (const VariableId key : keys_) {
    const Sort& sort = model_.sort_of(key);
    places_.push_back(sort.is_finite() ? Value::integer(sort.position(bindings[key]))
                                       : bindings[key]);
  }
}

template <class Visit>
void Aggregate::in_order(const Visit& visit) const {
  absl::InlinedVector<std::uint32_t, 16> order(terms_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto is_before = [&](std::uint32_t a, std::uint32_t b) {
    const auto [x, y] = std::ranges::mismatch(place(a), place(b));
    return x != place(a).end() && model_.terms.compare(*x, *y) < 0;
  };
  if (!std::ranges::is_sorted(order, is_before)) std::ranges::sort(order, is_before);
  for (const std::uint32_t member : order) visit(place(member), terms_[member]);
}

Value Aggregate::fold(Op op, Value total) const {
  const Expr node{.op = op, .operands = {none, none}};
  in_order([&](Values /*place*/, Value term) {
    term = typed(term, model_[id_].type);
    total = apply(node, id_, total.is(Kind::unknown) ? term : total, term);
  });
  return total;
}

Value Aggregate::add_up() const {
  const Expr& node = model_[id_];
  if (node.type != Type::real) return fold(Op::add, Value::integer(0));
  const bool has_lanes = node.ref == 1 && keys_.size() == 1 && model_.sort_of(keys_[0]).is_finite();
  LaneSum lanes(0.0, std::plus());
  double serial = 0;
  in_order([&](Values place, Value term) {
    if (has_lanes) {
      lanes.add(place[0].as_integer(), term.as_real());
    } else {
      serial += term.as_real();
    }
  });
  return Value::real(has_lanes ? lanes.total() : serial);
}

Value Aggregate::result() const {
  const Expr& node = model_[id_];
  if (failure_.is_failure()) return failure_;
  if (count_ == 0 && node.op >= Op::mean) return Value::absent(id_);
  switch (node.op) {
    case Op::count: return Value::integer(count_);
    case Op::sum: return add_up();
    case Op::product: return fold(Op::multiply, typed(Value::integer(1), node.type));
    case Op::mean: return Value::real(add_up().as_real() / static_cast<double>(count_));
    default: return fold(node.op == Op::least ? Op::minimum : Op::maximum, {});
  }
}

}  // namespace ensue
