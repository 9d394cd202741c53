// Reads the text of .lt, .tr and .fm files into terms. The grammar is grammar/prolog.hpp.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "legacy/prolog/term.hpp"

namespace ensue::legacy {

/// An infix operator. The prefix operators, `-` and `@`, have priority 200 in every format.
struct Operator {
  enum class Grouping : std::uint8_t { neither, left, right };

  std::string_view name;
  int priority;  ///< The higher binds looser.
  Grouping grouping;
};

using Operators = std::span<const Operator>;

/// Those of .lt and .tr files.
Operators leadsto_operators();

/// Hands over one entry at a time, so that a large trace is never held as one tree. A clause
/// `H :- A, B` arrives as `:-`(H, A, B). Syntax errors, and Errors that `take` throws, are added to
/// `diagnostics`, and reading goes on with the next entry. Returns the places of the comments.
std::vector<Span> read_entries(const Sources& sources, FileId file, Operators operators,
                               Diagnostics& diagnostics, const std::function<void(Term)>& take);

/// Reads text that is not part of a file as it stands. Every subterm gets `place`, and so does the
/// Error that is thrown if the text is malformed.
Term read_term(std::string_view text, Operators operators, Span place = {});

/// The refusal of a Prolog clause with this head.
Error unsupported_clause(const Term& head);

/// Does the work. An Error that it throws is added to `diagnostics`, at `place` if it has none.
void attempt(Span place, Diagnostics& diagnostics, const std::function<void()>& work);

}  // namespace ensue::legacy
