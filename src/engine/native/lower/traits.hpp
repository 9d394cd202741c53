// What lowering asks about an expression again and again, worked out once.
#pragma once

#include <optional>
#include <vector>

#include "engine/native/lower/level.hpp"

namespace ensue::native {

/// What differs between runs that share a kernel.
struct Variation {
  std::vector<std::uint32_t> parameters = {};
  bool has_seeds = false;
  std::vector<const Setting*> settings = {};  ///< Those that depend on either.

  bool has(const Expr& node) const {
    return node.op == Op::parameter && std::ranges::count(parameters, node.ref) > 0;
  }
};

class Traits {
 public:
  struct Entry {
    VariableSet free;
    bool changes = false;    ///< Even if its variables do not.
    bool is_costly = false;  ///< Enough to be worth skipping where it is not needed.
  };

  Traits(const Plan& plan, const Variation& variation)
      : plan_(plan), variation_(variation), entries_(plan.model.exprs.size()) {}

  const Entry& operator[](ExprId id);
  VariableSet free_in(std::span<const ExprId> expressions);
  /// Whether it is the same in every step, so that the world can evaluate it beforehand.
  bool is_fixed(ExprId id, const Level& level);

 private:
  const Plan& plan_;
  const Variation& variation_;
  std::vector<std::optional<Entry>> entries_;
};

}  // namespace ensue::native
