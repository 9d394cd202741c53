// What the fuzzer drives: each parser, and all that comes after it. Bad input must end in an Error
// that can be rendered. Any other exception is a fault, as is whatever a sanitizer reports.
#pragma once

#include <string>

#include "base/source.hpp"

namespace ensue::fuzz {

/// A model: loaded, run for a moment, and checked.
void ens(Sources& sources, const std::string& text);
/// An .fm, a .tr or an .lt file, whichever it looks like.
void prolog(Sources& sources, const std::string& text);
/// A JSON trace if it starts like one. Otherwise a table: as a trace, as data and as a sort.
void table(Sources& sources, const std::string& text);
/// What is typed on the command line or in a cell: a pattern, a value or a term.
void word(Sources& sources, const std::string& text);

}  // namespace ensue::fuzz
