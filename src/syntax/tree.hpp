// The syntax tree: what was written, and where. It knows nothing of what names mean, so atoms,
// terms and calls are all `call`, and sorts, formulas and consequents are all expressions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "base/source.hpp"

namespace ensue::syntax {

/// Beside each, its children. One marked `?` is always there, as `omitted` if it was left out.
enum class Tag : std::uint8_t {
  omitted,
  list,

  // These have a text.
  number,
  string,
  name,
  variable,  ///< Starts with a capital or `_`. It may yet prove to be a declared name.
  call,      ///< ARGUMENTS.

  labelled,       ///< LABEL, EXPRESSION, as in `I: Cell` and `0.2: alarm`.
  comprehension,  ///< TERM, CONDITION, as in `level(I) for active(I)`.
  braces,         ///< MEMBERS.
  range,          ///< FIRST, LAST.
  table,          ///< FILE, as in `from "people.csv"`.

  negate,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  power,

  comparison,  ///< Operands, with one of the next six between each two.
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  membership,  ///< EXPRESSION, SORT.

  negation,
  conjunction,
  disjunction,
  implication,
  conditional,  ///< CONDITION, THEN for `if` and for each `else if`, then ELSE?.
  exists,       ///< A list of binders, FORMULA.
  forall,
  binder,  ///< VARIABLE, SORT?.

  at,      ///< EXPRESSION, TIME or RUN.
  always,  ///< BOUNDS?, FORMULA; likewise the next three.
  eventually,
  historically,
  once,
  until,  ///< FORMULA, BOUNDS?, FORMULA. In a run, only its END.
  since,

  include,     ///< PATH.
  time,        ///< FROM?, TO?, STEP?.
  delay,       ///< LAMBDA.
  set,         ///< NAME, VALUE.
  parameter,   ///< NAME, DESCRIPTION?, SORT?, VALUE, BOUNDS?.
  sort,        ///< NAME, SORT.
  state,       ///< NAME, DESCRIPTION?, ARGUMENTS?, DESCRIPTION?, SORT?, a list of the next three.
  fallback,    ///< VALUE.
  persistent,  ///< None.
  open,        ///< None.
  function,    ///< NAME, DESCRIPTION?, ARGUMENTS?, DESCRIPTION?, BODY.
  definition,  ///< The same.
  load,        ///< STATE, FILE.
  fact,        ///< CONSEQUENT or a `load`, CONDITION?.
  initially,   ///< The same.
  input,       ///< AT?, FROM?, TO?, EVERY?, CONSEQUENT, CONDITION?.
  rule,        ///< NAME?, DESCRIPTION?, ANTECEDENT, TIMING?, CONSEQUENT.
  show,        ///< PATTERNS.
  property,    ///< NAME, DESCRIPTION?, FORMULA.
  refuted,     ///< The same.
  measure,     ///< NAME, DESCRIPTION?, EXPRESSION.
  run,         ///< NAME, DESCRIPTION?, MODEL, a list of `set`, `until` and `seed`.
  seed,        ///< VALUE.
};

struct Node {
  Tag tag = Tag::omitted;
  bool backquoted = false;
  std::uint16_t depth = 0;
  std::uint32_t text_end = 0;  ///< Where the text ends in the file: for a call, its name.
  Span span = {};
  std::string text = {};  ///< Without quotes, in Unicode's composed form.
  std::vector<Node> children = {};

  const Node& operator[](std::size_t child) const { return children[child]; }
  std::size_t size() const { return children.size(); }
  bool is(Tag wanted) const { return tag == wanted; }
  bool is_given() const { return tag != Tag::omitted; }
  /// A name or a variable, with or without arguments.
  bool is_named() const { return tag >= Tag::name && tag <= Tag::call; }
  Span name_span() const { return {span.file, span.begin, text_end}; }
};

/// The same for the same tokens, whatever their layout and place.
inline Hash fingerprint(const Node& node) {
  Hash hash = combine(hash_text(node.text), static_cast<std::uint64_t>(node.tag));
  for (const Node& child : node.children) hash = combine(hash, fingerprint(child));
  return hash;
}

}  // namespace ensue::syntax
