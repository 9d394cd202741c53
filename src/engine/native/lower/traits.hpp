// What lowering asks about an expression again and again, worked out once.
#pragma once

#include <optional>
#include <vector>

#include "engine/native/lower/level.hpp"

namespace ensue::native {

class Traits {
 public:
  struct Entry {
    VariableSet free;
    bool changes = false;    ///< Even if its variables do not.
    bool is_costly = false;  ///< Enough to be worth skipping where it is not needed.
  };

  explicit Traits(const Plan& plan) : plan_(plan), entries_(plan.model.exprs.size()) {}

  const Entry& operator[](ExprId id);
  VariableSet free_in(std::span<const ExprId> expressions);
  /// Whether it is the same in every step, so that the world can evaluate it beforehand.
  bool is_fixed(ExprId id, const Level& level);

 private:
  const Plan& plan_;
  std::vector<std::optional<Entry>> entries_;
};

}  // namespace ensue::native
