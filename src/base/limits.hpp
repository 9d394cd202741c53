// Sizes past which input is refused. docs/limits.md states them for users.
#pragma once

#include <cstddef>

namespace ensue::limits {

inline constexpr std::size_t source_bytes = std::size_t{64} << 20;
/// Brackets within brackets in a source file.
inline constexpr std::size_t nesting = 200;
/// Levels of an expression, counting chained operators and expanded functions.
inline constexpr std::size_t expression_depth = 2'000;
/// Nodes of one statement after its functions are expanded.
inline constexpr std::size_t expression_size = 1'000'000;
/// Levels of a term that a run builds.
inline constexpr std::size_t term_depth = 1'000;
/// Its names and numbers as it is written out. A run can double them at each step, at no cost.
inline constexpr std::size_t term_size = 1'000'000;
inline constexpr std::size_t terms = 50'000'000;
inline constexpr std::size_t sort_elements = 10'000'000;
/// Atoms of one state, or instances of one rule, at one time; also what all inputs set.
inline constexpr std::size_t atoms = 20'000'000;
/// The same for a changing state with an infinite sort, where so many mean growth without end.
inline constexpr std::size_t open_atoms = 4'000'000;

}  // namespace ensue::limits
