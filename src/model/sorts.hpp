// Sorts: the sets over which arguments, values and variables range.
//
// A finite sort has an order, the one in which it was written. Columns, sums and messages follow
// it. An infinite sort can only say whether it contains a value.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/terms.hpp"

namespace ensue {

using SortId = std::uint32_t;

/// What is known of an expression or a sort before the run.
enum class Type : std::uint8_t {
  truth,
  integer,
  real,
  term,  ///< Names and compounds, never a number.
  any,   ///< A number or a term; only the run can tell.
};

/// All compounds with this functor whose arguments lie in these sorts.
struct Form {
  Symbol functor;
  std::vector<SortId> arguments;
};

struct Sort {
  enum class Shape : std::uint8_t { range, list, integers, numbers, anything, form, either, both };

  std::string name;
  Shape shape = Shape::list;
  Type type = Type::any;
  std::int64_t first = 0;  ///< Of a range.
  std::size_t size = 0;    ///< Of a finite sort.
  std::vector<Value> elements = {};
  std::unordered_map<Value, std::uint32_t, ValueHash> positions = {};
  Form form = {};
  std::vector<SortId> parts = {};  ///< Of `either` and `both`.
  /// If the elements are consecutive integers or terms, the first of them. Most sorts are such a
  /// run, and need no `positions`.
  Value origin = {};

  bool is_finite() const { return shape <= Shape::list; }
  Value operator[](std::size_t position) const {
    return shape == Shape::range ? Value::integer(first + static_cast<std::int64_t>(position))
                                 : elements[position];
  }
  /// In a finite sort; `none` for a value outside it.
  std::uint32_t position(Value value) const {
    if (!origin.is_definite()) return search(value);
    const std::uint64_t offset = static_cast<std::uint64_t>(value.as_integer()) -
                                 static_cast<std::uint64_t>(origin.as_integer());
    return value.is(origin.kind()) && offset < size ? static_cast<std::uint32_t>(offset) : none;
  }

 private:
  std::uint32_t search(Value value) const;
};

/// Whatever is built from finite sorts is finite. Each builder throws an Error without a place
/// when the result is past the limit on elements.
class Sorts {
 public:
  static constexpr SortId integers = 0;
  static constexpr SortId numbers = 1;
  static constexpr SortId anything = 2;

  Sorts();

  /// Both ends are included.
  SortId range(std::string name, std::int64_t first, std::int64_t last);
  /// Repeats are dropped.
  SortId list(std::string name, Values elements);
  SortId compounds(std::string name, const Form& form, Terms& terms);
  SortId either(std::string name, const std::vector<SortId>& parts);
  /// The intersection, in the order of the first finite one. It is `a` or `b` itself where one
  /// is plainly within the other.
  SortId both(SortId a, SortId b, const Terms& terms);

  const Sort& operator[](SortId id) const { return sorts_[id]; }
  bool contains(SortId id, Value value, const Terms& terms) const {
    if (id == numbers) return value.is_number();
    if (id == anything) return true;
    const Sort& sort = sorts_[id];
    return sort.is_finite() ? sort.position(value) != none : describes(sort, value, terms);
  }

  /// How many tuples the sorts allow together; SIZE_MAX if that is infinite or too many to count.
  std::size_t count(std::span<const SortId> sorts) const;
  /// The tuple at a position below `count`. The last sort changes fastest.
  std::vector<Value> tuple(std::span<const SortId> sorts, std::size_t position) const;

 private:
  SortId add(Sort sort);
  bool describes(const Sort& sort, Value value, const Terms& terms) const;

  std::vector<Sort> sorts_;
  std::unordered_map<std::uint64_t, SortId> intersections_;
};

}  // namespace ensue
