// Adds up the terms of an aggregate. They may come in any order, because an index yields bindings
// in one that depends on the run's past: neither a sum nor which of two faults is reported depends
// on it.
#pragma once

#include <absl/container/inlined_vector.h>

#include "model/evaluator.hpp"

namespace ensue {

/// Of two failures of one kind, the one to report.
Value first_failure(const Terms& terms, Value a, Value b);

/// How much a term has to do with the result of an aggregate.
double weight_of(Op op, Value term);

class Aggregate {
 public:
  /// The keys are those of its variables that tell its bindings apart.
  Aggregate(const Model& model, ExprId id, std::span<const VariableId> keys)
      : model_(model), id_(id), keys_(keys.begin(), keys.end()) {}

  /// The term for the present bindings, which for a `count` is true, or the failure that they gave.
  void add(Evaluator& bindings, Value term);
  Value result() const;

 private:
  /// Where a term's binding comes in the order of the sorts.
  Values place(std::size_t member) const {
    return {places_.data() + (member * keys_.size()), keys_.size()};
  }
  /// Calls `visit(place, term)`.
  template <class Visit>
  void in_order(const Visit& visit) const;
  Value fold(Op op, Value total) const;
  Value add_up() const;

  const Model& model_;
  ExprId id_;
  absl::InlinedVector<VariableId, 4> keys_;
  absl::InlinedVector<Value, 16> terms_;
  absl::InlinedVector<Value, 16> places_;
  std::int64_t count_ = 0;
  Value failure_;
};

}  // namespace ensue
