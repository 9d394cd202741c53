// From text to the syntax tree, by the grammar in grammar/ensue.hpp.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "syntax/tree.hpp"

namespace ensue::syntax {

struct File {
  std::vector<Node> statements;
  /// One for each statement that could not be read.
  Diagnostics errors;
  /// The words in those statements. Any of them may have been declared there.
  std::vector<std::string> unread_words;
};

File parse_file(const Sources& sources, FileId file);

/// For text that is in no file. Throws an Error without a place.
Node parse_expression(std::string_view text);

/// How many faults PEGTL finds in the grammar, such as a loop that consumes nothing.
std::size_t count_grammar_faults();

}  // namespace ensue::syntax
