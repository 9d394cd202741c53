// Finds atoms that are read, but that nothing can make hold: most often, a name is misspelt.
#pragma once

#include <span>
#include <string_view>

#include "model/model.hpp"

namespace ensue::resolve {

/// Adds to the model's warnings. `remedy` says, in the words of the file's language, how to set a
/// state.
void warn_of_unproduced(Model& model, std::span<const ExprId> reads, FileId outermost,
                        std::string_view remedy);

}  // namespace ensue::resolve
