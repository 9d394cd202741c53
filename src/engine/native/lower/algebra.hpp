// The language's operators, as nodes of a kernel. They mirror model/operators.
#pragma once

#include <absl/functional/function_ref.h>

#include "engine/native/kernel/builder.hpp"
#include "model/functions.hpp"
#include "plan/lockstep.hpp"

namespace ensue::native {

/// A Value that only the run knows. Of the flags that are set, the worst counts. A term is its id.
/// The `value` of a truth means "not false", so it is set along with any flag.
struct Lowered {
  Type type;
  NodeId value;
  NodeId unknown = no;
  NodeId absent = no;
  NodeId fault = no;
  /// It may be a term that is in no sort, and all of those share one id.
  bool is_vague = false;
};

constexpr Rep rep_of(Type type) {
  return type == Type::truth ? Rep::flag : type == Type::real ? Rep::real : Rep::integer;
}
constexpr Type type_of_value(Value value) {
  if (value.is_number()) return value.is(Kind::real) ? Type::real : Type::integer;
  return value.is(Kind::term) ? Type::term : Type::truth;
}
Word word_of(Value value, Type type);

class Algebra : public Builder {
 public:
  using Builder::Builder;
  /// Turns a flag of the members into one for the whole, where they lie in a loop.
  using Lift = absl::FunctionRef<NodeId(NodeId)>;

  /// A number or a term in the form in which a sort holds it, if it `fits` there.
  struct Fitted {
    NodeId value;
    NodeId fits;
  };

  Lowered known(Value value, Type type);
  NodeId failed(const Lowered& a) { return either(a.absent, a.fault); }
  NodeId indefinite(const Lowered& a) { return either(a.unknown, failed(a)); }
  NodeId is_true(const Lowered& a) { return unless(a.value, indefinite(a)); }
  /// With the worse flags of the two. Not for a truth.
  Lowered with_flags_of(const Lowered& other, Lowered a);
  /// The result, unless the operand is not definite.
  Lowered given(const Lowered& operand, Lowered result);
  Lowered selected(NodeId condition, const Lowered& a, const Lowered& b);

  /// `negate` to `identical`. `guard` is where the result is needed.
  Lowered apply(const Expr& node, const Lowered& a, const Lowered& b, NodeId guard);
  NodeId function(const RealFunction& called, NodeId x, NodeId y, NodeId guard);
  /// Of two uniform draws.
  NodeId normal(NodeId first, NodeId second, NodeId guard);
  Lowered negation(Lowered a);
  Lowered conjunction(std::span<const Lowered> members, Lift lift = std::identity());
  Lowered disjunction(std::span<const Lowered> members, Lift lift = std::identity());

  NodeId as_real(const Lowered& a) {
    return a.type == Type::real ? a.value : make(Code::to_real, a.value);
  }
  /// Whether two definite values are one when stored.
  NodeId same(const Lowered& a, const Lowered& b);
  Fitted fitted(const Lowered& a, const Sort& sort, Span span);
  /// In a finite sort. It is 0 where the value does not fit.
  Fitted position_in(const Lowered& a, const Sort& sort, Span span);

 private:
  Fitted as_integer(const Lowered& a);
  Lowered on_integers(const Expr& node, NodeId m, NodeId n, NodeId guard);
  Lowered on_reals(const Expr& node, NodeId x, NodeId y, NodeId guard);
  NodeId compared(Op op, NodeId a, NodeId b);
  Lowered whole(Code rounding, NodeId x);
  NodeId extreme(Op op, NodeId x, NodeId y);
  /// `nothing` unless one operand is constant, and the other an integer with few possible values.
  NodeId looked_up(absl::FunctionRef<double(double, double)> costly, NodeId x, NodeId y);
  NodeId power(NodeId x, NodeId y, NodeId guard);
  NodeId modulo_of_reals(NodeId x, NodeId y, NodeId guard);
  Lowered modulo_of_integers(NodeId m, NodeId n);
};

}  // namespace ensue::native
