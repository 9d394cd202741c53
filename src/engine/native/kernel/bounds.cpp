#include "engine/native/kernel/bounds.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace ensue::native {
namespace {

constexpr Bounds any_integer{-0x1p63, 0x1p63};
constexpr Bounds any_finite{-DBL_MAX, DBL_MAX};

Bounds hull(std::initializer_list<double> ends) { return {std::min(ends), std::max(ends)}; }

Bounds bounds_from_operands(const Node& node, std::span<const Bounds> known) {
  const auto of = [&](std::size_t i) { return known[node.operands[i]]; };
  if (node.code == Code::select) {
    return hull({of(1).lowest, of(1).highest, of(2).lowest, of(2).highest});
  }
  const Bounds a = of(0);
  if (!a.is_finite()) return node.code == Code::checked ? any_finite : Bounds{};
  switch (node.code) {
    case Code::add:
    case Code::subtract:
    case Code::multiply:
    case Code::divide: return bounds_of_result(node.code, a, of(1));
    case Code::remainder: return {a.lowest < 0 ? -of(1).magnitude() : 0, of(1).magnitude()};
    case Code::low_bits: return {0, of(1).highest};
    case Code::negate: return {-a.highest, -a.lowest};
    case Code::absolute: return {0, a.magnitude()};
    case Code::floor:
    case Code::ceiling:
    case Code::round:
    case Code::truncate:
    case Code::to_integer: return {std::floor(a.lowest), std::ceil(a.highest)};
    case Code::gather:
    case Code::repeat:
    case Code::unsigned_zero:
    case Code::to_real:
    case Code::checked: return a;
    default: return {};
  }
}

}  // namespace

Bounds bounds_of_words(Rep rep, std::span<const Word> words) {
  Bounds bounds{DBL_MAX, -DBL_MAX};
  if (rep != Rep::real && !words.empty()) {
    std::int64_t lowest = INT64_MAX;
    std::int64_t highest = INT64_MIN;
    for (const Word word : words) {
      lowest = std::min(lowest, static_cast<std::int64_t>(word));
      highest = std::max(highest, static_cast<std::int64_t>(word));
    }
    return {static_cast<double>(lowest), static_cast<double>(highest)};
  }
  for (const Word word : words) {
    const auto x = std::bit_cast<double>(word);
    if (!std::isfinite(x)) return {};
    bounds = {std::min(bounds.lowest, x), std::max(bounds.highest, x)};
  }
  return bounds;
}

// Rounding never changes the order of two results, so the ends can be computed as the run would.
Bounds bounds_of_result(Code code, Bounds a, Bounds b) {
  if (!a.is_finite() || !b.is_finite()) return {};
  if (code == Code::add) return {a.lowest + b.lowest, a.highest + b.highest};
  if (code == Code::subtract) return {a.lowest - b.highest, a.highest - b.lowest};
  if (code == Code::multiply) {
    return hull(
        {a.lowest * b.lowest, a.lowest * b.highest, a.highest * b.lowest, a.highest * b.highest});
  }
  if (b.lowest <= 0 && b.highest >= 0) return {};
  return hull(
      {a.lowest / b.lowest, a.lowest / b.highest, a.highest / b.lowest, a.highest / b.highest});
}

Bounds bounds_of_node(const Kernel& kernel, const Node& node, std::span<const Bounds> known) {
  if (node.rep == Rep::flag) return {0, 1};
  Bounds bounds;
  switch (node.code) {
    case Code::constant: bounds = bounds_of_words(node.rep, {&node.word, 1}); break;
    case Code::step: bounds = {0, static_cast<double>(kernel.steps - 1)}; break;
    case Code::position:
      bounds = {0, static_cast<double>(kernel.scopes[node.scope].size - 1)};
      break;
    case Code::load: bounds = kernel.arrays[node.word].bounds.value_or(any_finite); break;
    case Code::line: {
      const int bytes = kernel.lines[node.word].bytes;
      const double most = std::ldexp(1, (8 * bytes) - 1) - 1;
      if (kernel.lines[node.word].is_finite) bounds = bytes < 8 ? Bounds{-most, most} : any_finite;
      break;
    }
    case Code::draw: bounds = {0, 1}; break;
    case Code::fold:
      if (node.rep == Rep::integer && node.fold == Fold::sum) {
        const Bounds terms{0, static_cast<double>(kernel.scopes[node.word].longest_row)};
        bounds = bounds_of_result(Code::multiply, known[node.operands[1]], terms);
      }
      break;
    default: bounds = bounds_from_operands(node, known);
  }
  if (node.rep == Rep::integer) return bounds.is_exact() ? bounds : any_integer;
  return bounds.is_finite() ? bounds : Bounds{};
}

}  // namespace ensue::native
