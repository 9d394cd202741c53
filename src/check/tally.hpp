// A measure in the making. It is told what its operand is, one stretch after another, and gives the
// same bits however those are cut up. Stretches without a value, such as gaps in measurements, are
// passed over.
#pragma once

#include <cmath>
#include <optional>

#include "check/signal.hpp"
#include "model/model.hpp"

namespace ensue::checking {

class Tally {
 public:
  Tally(const Model& model, ExprId measure) : id(measure), node_(&model[measure]) {}

  ExprId id;

  /// Returns whether anything later can still matter.
  bool add(Value value, Period stretch) {
    const bool is_plain =
        value.is(Kind::real) && result_.is(Kind::real) && std::isfinite(value.as_real());
    if (is_plain && node_->op == Op::highest) {
      if (value.as_real() > result_.as_real()) result_ = value;
      return true;
    }
    if (is_plain && node_->op == Op::lowest) {
      if (value.as_real() < result_.as_real()) result_ = value;
      return true;
    }
    return add_rare(value, stretch);
  }
  /// The positions that come next have this many to a unit of time.
  void count_in(Position unit);
  /// The result has been worked out elsewhere.
  void settle(Value result) { settled_ = result; }
  bool is_settled() const { return settled_.has_value(); }
  Value result() const;

 private:
  bool add_rare(Value value, Period stretch);
  double units(Position length) const {
    return static_cast<double>(length) / static_cast<double>(unit_);
  }

  const Expr* node_;
  Position unit_ = 0;
  Value result_;  ///< For an average, the value of the latest stretch.
  std::optional<Value> settled_;
  Value failure_;
  std::optional<Time> first_;
  Position length_ = 0;
  Position latest_length_ = 0;
  double area_ = 0;  ///< In units of time, without the latest stretch.
};

}  // namespace ensue::checking
