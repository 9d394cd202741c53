// Builds a kernel. Equal nodes are made once, each node goes in the outermost scope that it can,
// and logic on constants is worked out at once. That is how the bookkeeping for unknown values and
// faults vanishes from models that cannot have them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <bit>
#include <initializer_list>
#include <optional>
#include <span>

#include "base/hash.hpp"
#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

inline constexpr NodeId no = 0;
inline constexpr NodeId yes = 1;

class Builder {
 public:
  /// Keeps all of the kernel but its nodes.
  explicit Builder(Kernel kernel);

  Kernel& kernel() { return kernel_; }
  const Node& operator[](NodeId id) const { return kernel_.nodes[id]; }
  std::optional<Word> word_of(NodeId id) const;
  Bounds bounds(NodeId id) const { return kernel_.bounds[id]; }
  bool is_finite(NodeId id) const { return bounds(id).is_finite(); }
  /// Of two scopes, one of which encloses the other, the inner one.
  static ScopeId inner(ScopeId a, ScopeId b) { return std::max(a, b); }

  NodeId constant(Rep rep, Word word) {
    return add({.code = Code::constant, .rep = rep, .word = word});
  }
  NodeId integer(std::int64_t n) { return constant(Rep::integer, n); }
  NodeId real(double x) { return constant(Rep::real, std::bit_cast<Word>(x)); }
  NodeId step() { return add({Code::step, Rep::integer}); }

  NodeId position(ScopeId loop) {
    return add({.code = Code::position, .rep = Rep::integer, .scope = loop});
  }

  /// Any operation from `add` to `select`.
  NodeId make(Code code, NodeId a, NodeId b = nothing, NodeId c = nothing);
  NodeId flip(NodeId a) { return make(Code::flip, a); }
  NodeId both(NodeId a, NodeId b) { return make(Code::both, a, b); }
  NodeId either(NodeId a, NodeId b) { return make(Code::either, a, b); }
  NodeId unless(NodeId a, NodeId exception) { return both(a, flip(exception)); }
  NodeId equal(NodeId a, NodeId b) { return make(Code::equal, a, b); }
  NodeId less(NodeId a, NodeId b) { return make(Code::less, a, b); }
  NodeId at_most(NodeId a, NodeId b) { return make(Code::less_equal, a, b); }
  NodeId select(NodeId condition, NodeId a, NodeId b) {
    return make(Code::select, condition, a, b);
  }

  /// A flag of that scope or outside it, which is set wherever `guard` is.
  NodeId guard_within(NodeId guard, ScopeId scope);
  /// `guard` is where the result is needed. It is dropped where the call does not lie within it.
  template <class... Parameters>
  NodeId call(double (*function)(Parameters...), NodeId guard,
              std::array<NodeId, sizeof...(Parameters)> arguments) {
    return call_at(reinterpret_cast<Word>(function), guard, nothing, arguments);
  }
  /// For the rare cases that a fast formula cannot take: `usual`, except where `is_rare`.
  template <class... Parameters>
  NodeId call_if(NodeId is_rare, double (*function)(Parameters...),
                 std::array<NodeId, sizeof...(Parameters)> arguments, NodeId usual) {
    return call_at(reinterpret_cast<Word>(function), is_rare, usual, arguments);
  }

  NodeId key(Word which, NodeId seed, NodeId moment);

  /// Loops of one size under the root are one scope, so that their work can be fused.
  ScopeId loop(std::size_t size);
  ScopeId loop(ScopeId parent, Words row_starts);
  NodeId fold(Fold fold, ScopeId loop, NodeId guard, NodeId term, NodeId breaks = nothing);
  /// Whether the flag is set anywhere in its scope.
  NodeId anywhere(NodeId flag);
  NodeId gather(NodeId source, NodeId index);

  /// Values that never change, by position. It is a constant if they are all the same.
  NodeId column(ScopeId scope, Rep rep, Words words);
  ArrayId fixed_array(Rep rep, Words words);
  /// An array that the kernel shares with its driver.
  ArrayId array(ScopeId scope, Rep rep);
  NodeId load(ScopeId scope, ArrayId array);

  /// What the new line gives. It must be fed before the kernel is used.
  NodeId line(ScopeId scope, Rep rep, std::size_t delay, Words first, Word rest,
              Bounds bounds = {});
  void feed(NodeId line, NodeId value) { kernel_.lines[(*this)[line].word].fed = value; }
  /// The value as it was some steps ago; zero before that.
  NodeId delayed(NodeId value, std::size_t delay);

  /// A value that `next` computes from what it was one step ago, which in the first is `first`.
  NodeId recurrence(ScopeId scope, Rep rep, Word first, absl::FunctionRef<NodeId(NodeId)> next);
  /// Whether the flag is set now, or has been.
  NodeId ever(NodeId flag);
  std::pair<NodeId, NodeId> split_check(NodeId flag) const;
  bool taints(NodeId cause, NodeId effect, int depth) const;

  /// Adds a node that is complete, scope included.
  NodeId add(const Node& node);
  /// Adds a node like this one, whose operands may have become simpler or changed their scope.
  NodeId remake(const Node& node);

 private:
  struct NodeHash {
    std::size_t operator()(const Node& node) const;
  };

  NodeId call_at(Word function, NodeId guard, NodeId otherwise, std::span<const NodeId> arguments);
  NodeId simplified(Code code, NodeId a, NodeId b, NodeId c);
  bool is_never_minus_zero(NodeId id) const;
  NodeId merged_checks(NodeId a, NodeId b);
  NodeId simplified_logic(Code code, NodeId a, NodeId b);
  NodeId simplified_select(NodeId condition, NodeId a, NodeId b);
  NodeId simplified_comparison(Code code, NodeId a, NodeId b);

  Kernel kernel_;

  absl::flat_hash_map<Node, NodeId, NodeHash> nodes_;
  absl::flat_hash_map<Hash, ArrayId, AlreadyHashed> fixed_arrays_;
  absl::flat_hash_map<Hash, NodeId, AlreadyHashed> delays_;
};

}  // namespace ensue::native
