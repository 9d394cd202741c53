// Quantifiers and aggregates. An index yields bindings in an order that depends on the run's past,
// so nothing here may depend on that order: not a sum, and not which of two faults is reported.
#include <cmath>
#include <functional>
#include <numeric>

#include "engine/world/world.hpp"
#include "model/operators.hpp"
#include "model/summation.hpp"

namespace ensue {
namespace {

Value first_failure(const Terms& terms, Value a, Value b) {
  if (a.where() != b.where()) return a.where() < b.where() ? a : b;
  if (a.cause() != b.cause()) return a.cause() < b.cause() ? a : b;
  return terms.compare(a.culprit(), b.culprit()) <= 0 ? a : b;
}

// The terms of an aggregate, each with the place of its binding in the order of the sorts.
class Members {
 public:
  Members(World& world, const Expr& node) : world_(world) {
    for (const VariableId local : node.locals) {
      if (!world.plan().carried[local]) keys_.push_back(local);
    }
  }

  void add(Value term) {
    terms_.push_back(term);
    for (const VariableId key : keys_) {
      const Sort& sort = world_.model().sort_of(key);
      places_.push_back(sort.is_finite() ? Value::integer(sort.position(world_[key]))
                                         : world_[key]);
    }
  }

  /// Calls `visit(place, term)`.
  template <class Visit>
  void in_order(const Visit& visit) const {
    absl::InlinedVector<std::uint32_t, 16> order(terms_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto is_before = [&](std::uint32_t a, std::uint32_t b) {
      const auto [x, y] = std::ranges::mismatch(place(a), place(b));
      return x != place(a).end() && world_.model().terms.compare(*x, *y) < 0;
    };
    if (!std::ranges::is_sorted(order, is_before)) std::ranges::sort(order, is_before);
    for (const std::uint32_t member : order) visit(place(member), terms_[member]);
  }

  std::size_t size() const { return terms_.size(); }
  bool has_positions() const {
    return keys_.size() == 1 && world_.model().sort_of(keys_[0]).is_finite();
  }

 private:
  Values place(std::size_t member) const {
    return {places_.data() + (member * keys_.size()), keys_.size()};
  }

  World& world_;
  absl::InlinedVector<VariableId, 4> keys_;
  absl::InlinedVector<Value, 16> terms_;
  absl::InlinedVector<Value, 16> places_;
};

Value fold(const Members& members, Op op, ExprId where, Value total, Type type) {
  const Expr node{.op = op, .operands = {none, none}};
  members.in_order([&](Values /*place*/, Value term) {
    term = typed(term, type);
    total = apply(node, where, total.is(Kind::unknown) ? term : total, term);
  });
  return total;
}

Value add_up(const Members& members, const Expr& node, ExprId where) {
  if (node.type != Type::real) return fold(members, Op::add, where, Value::integer(0), node.type);
  const bool has_lanes = node.ref == 1 && members.has_positions();
  LaneSum lanes(0.0, std::plus());
  double serial = 0;
  members.in_order([&](Values place, Value term) {
    if (has_lanes) {
      lanes.add(place[0].as_integer(), term.as_real());
    } else {
      serial += term.as_real();
    }
  });
  return Value::real(has_lanes ? lanes.total() : serial);
}

}  // namespace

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
  Members members(*this, node);
  std::int64_t count = 0;
  Value failure;
  search(join_of(id), [&](bool doubtful) {
    Value value = doubtful ? evaluate(node.operands[0]) : Value::truth(true);
    if (value.is_true()) {
      ++count;
      if (node.op == Op::count) return true;
      value = evaluate(node.operands[1]);
      if (value.is_number()) members.add(value);
      if (value.is(Kind::term)) value = Value::fault(Fault::not_a_number, node.operands[1], value);
    }
    if (value.is_failure()) {
      value = value.as_fault();
      failure = failure.is_failure() ? first_failure(model().terms, failure, value) : value;
    }
    return true;
  });
  if (failure.is_failure()) return failure;
  if (count == 0 && node.op >= Op::mean) return Value::absent(id);
  switch (node.op) {
    case Op::count: return Value::integer(count);
    case Op::sum: return add_up(members, node, id);
    case Op::product:
      return fold(members, Op::multiply, id, typed(Value::integer(1), node.type), node.type);
    case Op::mean:
      return Value::real(add_up(members, node, id).as_real() / static_cast<double>(count));
    default:
      return fold(members, node.op == Op::least ? Op::minimum : Op::maximum, id, {}, node.type);
  }
}

}  // namespace ensue
