// Guesses which known name a misspelt one was meant to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ensue {

/// "did you mean `x`?" for the closest candidate, or nothing if none is close. Close means a few
/// typing slips apart, or with a part added or left out, as `preparation_state` for `preparation`.
/// The order of the candidates does not matter.
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace ensue
