// Rewrites an .lt file in Ensue's own language.
//
// The promise that the trace stays the same is kept by checking it: the new text is read, run and
// compared before it is handed over. The first try leans on what the run showed, to give states
// values and rules a plain `->`. If that changes the trace, the second keeps to the letter.
#pragma once

#include <string>

#include "legacy/lt/load.hpp"

namespace ensue::legacy {

/// The text of the .ens file. Throws an Error that names the rule if the trace would differ, and
/// the model's own Error if its run fails.
std::string convert_to_ens(const Sources& sources, const Leadsto& file);

}  // namespace ensue::legacy
