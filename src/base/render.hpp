// Diagnostics as text:
//
//   model.ens:7:21: error: there is no state `feling`
//       7 | rule r: srs(B, V) -> feling(B, V)
//         |                      ^~~~~~
//         = help: did you mean `feeling`?
#pragma once

#include <string>

#include "base/diagnostic.hpp"

namespace ensue {

/// `file:line:column`, or nothing for no place. Columns count characters, from 1.
std::string place_text(const Sources& sources, Span span);

/// In the order of the text, each once. Past a screenful or two, the rest are only counted.
std::string render(const Sources& sources, Diagnostics diagnostics, bool colour = false);

}  // namespace ensue
