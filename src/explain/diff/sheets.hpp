// Stored traces of any format in one shape, without a model: a column for each atom.
#pragma once

#include <array>
#include <string>

#include "stored/recording.hpp"

namespace ensue::explain {

/// The traces of one file. A truth may be written 1 or 0.
struct Sheets {
  std::string path;
  TraceFormat format;
  std::vector<Recording> runs = {};
  /// Of a .tr file, by run. It leaves out the atoms that are never true, or never known.
  std::vector<legacy::History> histories = {};
  /// A .tr file of an .ens model has its fixed facts, which the other formats leave out.
  bool has_facts = false;
};

/// Reads two files, with their terms in `model`, which is otherwise empty. A .tr file has no
/// values, only atoms like `level(a, 0.5)`; those become one column if the other file has them so,
/// or is a .tr file too and neither ever has two of them at once.
std::array<Sheets, 2> read_sheets(Sources& sources, const std::array<std::string, 2>& paths,
                                  const Model& model);

}  // namespace ensue::explain
