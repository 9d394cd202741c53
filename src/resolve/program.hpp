// A file with all that it includes, as one list of statements.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "base/diagnostic.hpp"
#include "syntax/tree.hpp"

namespace ensue::resolve {

using syntax::Node;
using syntax::Tag;

struct Statement {
  Node node;
  std::size_t depth;  ///< The fewest includes that lead to its file.
};

struct Program {
  FileId file = no_file;  ///< The outermost.
  /// Those of included files first.
  std::vector<Statement> statements;
  Diagnostics errors;
  std::unordered_set<std::string> unread_words;
  bool lacks_a_file = false;

  std::vector<const Statement*> all(Tag tag) const;
  /// Whether the name may be declared in something that could not be read.
  bool excuses(const std::string& name) const {
    return lacks_a_file || unread_words.contains(name);
  }
};

/// A path is relative to the file that names it; from the command line, it is taken as it is.
std::string path_named_at(const Sources& sources, Span place, const std::string& path);

/// Throws an Error only if the first file cannot be read.
Program read_program(Sources& sources, const std::string& path);

}  // namespace ensue::resolve
