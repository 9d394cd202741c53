// A kernel: one step of a lockstep model, as a graph of plain machine operations.
//
// There is no control flow in it. A node belongs to a scope: the root, where it is computed once a
// step, or a loop, where it is computed at each position. A loop under the root runs eight
// positions at a time, in blocks that threads may share out. A loop under another loop walks that
// position's compressed row, or the rows of all eight at once if they are sliced. Time passes
// through lines, which give back what they were fed some steps ago. A small model has only the
// root, and lives in registers.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/huge_pages.hpp"

namespace ensue::native {

using NodeId = std::uint32_t;
using ScopeId = std::uint32_t;
using ArrayId = std::uint32_t;
using LineId = std::uint32_t;
/// Any value: 0 or 1, an integer, or the bits of a double.
using Word = std::uint64_t;
using Words = LongVector<Word>;

inline constexpr std::uint32_t nothing = UINT32_MAX;
inline constexpr ScopeId root = 0;
inline constexpr std::size_t lanes = 8;
/// So many positions that have nothing to do with each other can stay in registers.
inline constexpr std::size_t most_resident = 4 * lanes;
inline constexpr std::size_t block_size = 4096;

enum class Rep : std::uint8_t { flag, integer, real };

enum class Code : std::uint8_t {
  constant,  ///< `word`.
  step,      ///< The number of the step.
  position,  ///< Within the node's scope.
  load,      ///< From the array `word`, at this position.
  line,      ///< What the line `word` gives in this step.
  gather,    ///< SOURCE, INDEX: a node of a loop under the root or of slices, at another position.
  repeat,    ///< Its operand, which lies outside the slices, at each position of the row.

  // Of integers or reals. Integers wrap round; the `_overflows` codes say when.
  add,
  subtract,
  multiply,
  add_overflows,
  subtract_overflows,
  multiply_overflows,
  divide,
  remainder,  ///< Of integers, with the dividend's sign. The divisor is neither 0 nor -1.
  low_bits,   ///< Of an integer: those that are set in the second, a constant.
  negate,
  absolute,
  unsigned_zero,  ///< Its operand, but 0 for -0.
  square_root,
  floor,
  ceiling,
  round,
  truncate,
  to_real,
  to_integer,   ///< Of a whole real in range; otherwise any integer.
  reinterpret,  ///< The same bits as the other kind of number.
  checked,      ///< Its operand, which is finite unless the run stops at this step.
  taint,        ///< A real that is finite exactly if both operands are.
  draw,         ///< KEY, DRAWER: a uniform real in [0, 1).

  less,
  less_equal,
  equal,
  not_finite,
  flip,
  both,
  either,
  select,  ///< CONDITION, THEN, ELSE.

  /// GUARD, OTHERWISE, ARGUMENTS: where the guard is set, a call to the function at `word`.
  call,
  /// SEED, MOMENT: the first or second key for draws, as `word` says.
  key,
  /// GUARD, TERM, BREAKS: a Fold of the term over the loop `word`. Where the guard is not set, the
  /// loop may be skipped, and the result is not to be used.
  fold,
};

enum class Fold : std::uint8_t {
  any,
  taint,
  least,
  greatest,
  sum,      ///< Left to right.
  product,  ///< Left to right.
  /// In the order of LaneSum. Under another loop, the rows are sorted by block and lane, and
  /// BREAKS is 1 at the last term of a lane and 2 at the last of a block.
  lane_sum,
};

struct Node {
  Code code;
  Rep rep;
  Fold fold = Fold::any;
  ScopeId scope = root;
  std::array<NodeId, 5> operands = {nothing, nothing, nothing, nothing, nothing};
  Word word = 0;

  bool operator==(const Node&) const = default;
};

/// A number lies within these. If they are not finite, it may be anything, even a NaN.
struct Bounds {
  double lowest = -HUGE_VAL;
  double highest = HUGE_VAL;

  double magnitude() const { return std::max(-lowest, highest); }
  bool is_finite() const { return magnitude() < HUGE_VAL; }
  bool is_narrow() const { return magnitude() <= INT32_MAX; }
  /// Whether a double holds every integer within them, with room to spare.
  bool is_exact() const { return magnitude() < 0x1p50; }
};

struct Scope {
  ScopeId parent = root;
  std::size_t size = 1;
  ArrayId row_starts = nothing;  ///< Under another loop: where each of its positions' rows begin.
  /// Only of slices, in which a row's entries lie `lanes` apart: a position past its last entry.
  ArrayId row_ends = nothing;
  std::size_t longest_row = size;

  bool is_sliced() const { return row_ends != nothing; }
};

struct Array {
  Rep rep;
  std::uint8_t bytes;  ///< Of one element. Integers are stored as narrow as they allow.
  std::size_t size;
  Words contents = {};                ///< At the start; the last is repeated. Zeros if empty.
  std::optional<Bounds> bounds = {};  ///< If it never changes.
  std::size_t offset = SIZE_MAX;      ///< In the kernel's memory, if it is used at all.
  /// If it has moved into slices: where each position that the driver knows now lies.
  std::shared_ptr<const LongVector<std::uint32_t>> places = {};

  std::size_t place(std::size_t position) const { return places ? (*places)[position] : position; }
};

struct Line {
  ScopeId scope;
  Rep rep;
  std::size_t delay;
  Words first;  ///< What it gives in step 0, by position; the last is repeated.
  Word rest;    ///< What it gives after that, until the first value comes through.
  NodeId fed = nothing;
  std::uint8_t bytes = 8;  ///< Of an integer. One that needs more does not matter.
  bool is_finite = true;   ///< Whether a real in it is, wherever it matters.
  /// It is a ring: step s reads slot s mod `slots`, and writes the one `delay` further on.
  std::size_t slots = 0;
  ArrayId array = nothing;
};

struct Store {
  NodeId value;
  ArrayId array;
};

/// One sweep over a loop under the root, which does all that can be done there at that point.
struct Pass {
  ScopeId scope;
  /// Each leaves its terms, or `lanes` partial results for each block, in its array.
  std::vector<Store> folds = {};
  std::vector<Store> kept = {};  ///< For later passes.
  std::vector<LineId> lines = {};
  std::vector<Store> outputs = {};
  std::vector<Pass> slices = {};  ///< At most one: what is stored while its slices are walked.
};

struct Kernel {
  std::int64_t steps = 0;
  std::vector<Node> nodes;     ///< Each after its operands.
  std::size_t weight = 0;      ///< About how many instructions they make.
  std::vector<Bounds> bounds;  ///< By node. They hold wherever its value matters.
  std::vector<Scope> scopes = {{}};
  std::vector<Array> arrays;
  std::vector<Line> lines;
  /// By the address of a function that is called: SLEEF's name and accuracy for it, if it has them.
  std::map<Word, std::pair<const char*, const char*>> vector_functions;
  NodeId fault = nothing;  ///< The run stops at a step where this is set.
  /// Written in the last step of each call. One that is the same at every position is written
  /// only at the first.
  std::vector<Store> outputs;

  // Left by `schedule`.
  std::vector<Pass> passes;
  std::size_t memory_bytes = 0;
  /// It has far too many lines for registers. All have a spare slot, so that each can be read and
  /// written in any order.
  bool is_sprawling = false;
};

constexpr std::uint8_t bytes_for(Rep rep, Bounds bounds = {}) {
  const double magnitude = rep == Rep::real ? HUGE_VAL : std::max(-bounds.lowest, bounds.highest);
  if (rep == Rep::flag || magnitude <= INT8_MAX) return 1;
  return magnitude <= INT32_MAX ? 4 : 8;
}

/// Loops run whole vectors, so their arrays have room for that.
constexpr std::size_t padded(std::size_t size) { return (size + lanes - 1) / lanes * lanes; }
constexpr std::size_t blocks_in(std::size_t size) { return (size + block_size - 1) / block_size; }
/// The distance between the slots of a line.
inline std::size_t slot_size(const Kernel& kernel, const Line& line) {
  return line.scope == root ? 1 : padded(kernel.scopes[line.scope].size);
}

/// The nodes that a pass is there to compute, its outputs last.
inline std::vector<NodeId> results_of(const Kernel& kernel, const Pass& pass) {
  std::vector<NodeId> all;
  all.reserve(pass.folds.size() + pass.kept.size() + pass.lines.size() + pass.outputs.size());
  for (const Store& fold : pass.folds) all.push_back(kernel.nodes[fold.value].operands[1]);
  for (const Store& kept : pass.kept) all.push_back(kept.value);
  for (const LineId line : pass.lines) all.push_back(kernel.lines[line].fed);
  for (const Store& output : pass.outputs) all.push_back(output.value);
  return all;
}

/// Whether a fold under the root must see all its terms, because their order matters.
constexpr bool is_serial(const Node& fold) {
  return fold.rep == Rep::real && (fold.fold == Fold::sum || fold.fold == Fold::product);
}

}  // namespace ensue::native
