// Named runs, and what a file's properties borrow from the files of those runs.
//
// Of each run's model only the declarations are read, with its `with` applied. That checks the
// `run` statement, and lets a property use the names there that its own file does not declare.
#pragma once

#include <memory>
#include <vector>

#include "resolve/context.hpp"

namespace ensue::resolve {

/// The declarations of a run's model.
struct Outline {
  Outline(Sources& sources, const std::string& path, Overrides changes);

  const Overrides overrides;
  const Program program;
  Model model;
  Context context;
};

/// It must outlive the reading of properties, because borrowed declarations point into it.
class Runs {
 public:
  /// Adds every `run`, and every stored trace that has a name, to the model.
  Runs(Context& context, const Overrides& overrides);

  /// Of a place in Model::runs. Null if the run is not of an .ens file, or cannot be read.
  Outline* outline(std::size_t run) const { return outlines_[run].get(); }

 private:
  void add(const Node& statement);
  void read_options(const Node& statement, NamedRun& run);
  std::unique_ptr<Outline> read_outline(const NamedRun& run, bool is_this);
  void adopt_time_line();

  Context& context_;
  const Overrides& overrides_;
  std::vector<std::unique_ptr<Outline>> outlines_;
};

}  // namespace ensue::resolve
