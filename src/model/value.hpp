// What an expression gives and what an atom holds.
//
// Failures are values, not exceptions, because an untaken branch or a conjunction with a false
// member must not fail, whichever part is computed first. Only whoever stores a value raises it.
#pragma once

#include <bit>
#include <cstdint>

#include "base/hash.hpp"

namespace ensue {

using TermId = std::uint32_t;
using ExprId = std::uint32_t;
inline constexpr std::uint32_t none = UINT32_MAX;

enum class Kind : std::uint8_t {
  truth,
  integer,
  real,
  term,     ///< A name or a compound, held in Terms.
  unknown,  ///< Neither true nor false. Also what an atom without a value holds.
  absent,   ///< Computed from something that has no value.
  fault,    ///< An error, if anything comes to depend on it.
};

enum class Fault : std::uint8_t {
  no_value,
  not_finite,
  overflow,
  division_by_zero,
  not_a_number,
  not_an_integer,
  not_a_deviation,
  not_a_probability,
  outside_sort,
};

/// Two words, so that it travels in registers. `==` is identity: 1 is not 1.0. Ensue's own
/// language makes them one by passing whatever it stores through `canonical`.
class Value {
 public:
  constexpr Value() : Value(Kind::unknown, 0) {}
  static constexpr Value truth(bool holds) { return {Kind::truth, holds ? 1U : 0U}; }
  static constexpr Value integer(std::int64_t n) {
    return {Kind::integer, static_cast<std::uint64_t>(n)};
  }
  static constexpr Value real(double x) { return {Kind::real, std::bit_cast<std::uint64_t>(x)}; }
  static constexpr Value term(TermId id) { return {Kind::term, id}; }
  /// `culprit` is the atom that has no value, if there is one.
  static constexpr Value absent(ExprId where, Value culprit = {}) {
    return failure(Kind::absent, Fault::no_value, where, culprit);
  }
  static constexpr Value fault(Fault cause, ExprId where, Value culprit = {}) {
    return failure(Kind::fault, cause, where, culprit);
  }

  constexpr Kind kind() const { return static_cast<Kind>(tag_ & 0xFF); }
  constexpr bool is(Kind wanted) const { return kind() == wanted; }
  constexpr bool is_number() const { return is(Kind::integer) || is(Kind::real); }
  constexpr bool is_true() const { return *this == truth(true); }
  constexpr bool is_false() const { return *this == truth(false); }
  /// A truth, a number or a term.
  constexpr bool is_definite() const { return kind() < Kind::unknown; }
  /// Absent, or a fault.
  constexpr bool is_failure() const { return kind() > Kind::unknown; }

  constexpr std::int64_t as_integer() const { return static_cast<std::int64_t>(bits_); }
  /// Of any number.
  constexpr double as_real() const {
    return is(Kind::real) ? std::bit_cast<double>(bits_) : static_cast<double>(as_integer());
  }
  constexpr TermId as_term() const { return static_cast<TermId>(bits_); }

  constexpr Fault cause() const { return static_cast<Fault>((tag_ >> 8) & 0xFF); }
  constexpr ExprId where() const { return static_cast<ExprId>(tag_ >> 32); }
  constexpr Value culprit() const { return {static_cast<Kind>((tag_ >> 16) & 0xFF), bits_}; }
  /// What a failure becomes where having no value is an error.
  constexpr Value as_fault() const { return fault(cause(), where(), culprit()); }

  /// For tables only: it depends on the order in which terms were first met.
  constexpr Hash hash(Hash seed = 0) const { return combine(seed + tag_, bits_); }
  constexpr bool operator==(const Value&) const = default;

 private:
  constexpr Value(Kind kind, std::uint64_t bits)
      : tag_(static_cast<std::uint64_t>(kind)), bits_(bits) {}

  static constexpr Value failure(Kind kind, Fault cause, ExprId where, Value culprit) {
    Value value(kind, culprit.bits_);
    value.tag_ |= static_cast<std::uint64_t>(cause) << 8 | (culprit.tag_ & 0xFF) << 16 |
                  static_cast<std::uint64_t>(where) << 32;
    return value;
  }

  std::uint64_t tag_;
  std::uint64_t bits_;
};

struct ValueHash {
  std::size_t operator()(Value value) const { return value.hash(); }
};

/// The one spelling of a number: a whole real, -0 included, becomes an integer.
constexpr Value canonical(Value value) {
  if (!value.is(Kind::real)) return value;
  const double x = value.as_real();
  if (!(x >= -0x1p63 && x < 0x1p63)) return value;
  const auto whole = static_cast<std::int64_t>(x);
  return static_cast<double>(whole) == x ? Value::integer(whole) : value;
}

}  // namespace ensue
