// The entries of an .fm file, sorted by kind. Nothing in a definition is looked at until a property
// needs it, because real files hold unfinished ones.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/diagnostic.hpp"
#include "legacy/scope/constants.hpp"

namespace ensue::legacy {

struct FmFile {
  using Signature = std::pair<std::string, std::size_t>;

  /// `denotes(Head, Body)`.
  struct Denotation {
    Term head;
    Term body;
    /// If the entry could not be read. Its head then has only its name.
    Diagnostics errors = {};
    bool has_parameters = false;
  };

  FmFile(const Sources& sources, FileId file);

  std::vector<Denotation> definitions;                      ///< In the order of the file.
  std::map<std::string, std::vector<std::size_t>> by_name;  ///< Places in `definitions`.
  Constants constants;
  std::set<Signature> constant_signatures;
  std::vector<Term> sorts;
  /// Of every term in the file: an atom of a trace that has another cannot matter.
  std::set<Signature> signatures;
  /// Warnings, and errors that belong to no definition.
  Diagnostics diagnostics;
};

}  // namespace ensue::legacy
