// The figures of a command: the runs of its model, and those that are laid over them.
#pragma once

#include <deque>
#include <map>

#include "inquiry/model_file.hpp"
#include "picture/figure.hpp"

namespace ensue::cli {

/// What is run, and how.
struct Subject {
  std::string path;
  Overrides overrides;
  RunOptions options;
  std::string name = {};  ///< In a legend.
};

class Drawing {
 public:
  /// `overlays` are as `--overlay` takes them. A file that shows nothing itself gets all its named
  /// runs. Throws an Error for an overlay that is not understood.
  Drawing(const ModelFile& file, Subject own, const std::vector<std::string>& overlays,
          const std::vector<picture::Medium>& media, std::vector<std::string> recorded = {},
          std::int64_t every = 0);

  /// For each of the file's own runs.
  Observer& observe(std::size_t run, const Plan& plan);
  /// After the file's own runs: runs the overlays.
  void finish(Sources& sources);

  const picture::Figure& figure(picture::Medium medium) const { return figures_.at(medium); }
  /// What was run for the run that has this name in the figures.
  Subject subject_named(const std::string& name) const;

 private:
  void begin_subject(const Subject& subject);
  Observer& observe(const ModelFile& file, std::size_t run, const Plan& plan);

  const ModelFile& file_;
  Subject own_;
  std::vector<Subject> overlays_;
  std::vector<std::string> recorded_;
  Sampling sampling_;
  std::map<picture::Medium, picture::Figure> figures_;
  std::deque<picture::FigureSketcher> sketchers_;
  std::optional<Recorder> recorder_;
};

bool is_model_path(const std::string& path);

/// Of a named run of the model that `own` runs.
Subject subject_of(const Model& model, const NamedRun& run, const Subject& own);

/// The `ensue run` that repeats it.
std::string command_line(const Subject& subject);

}  // namespace ensue::cli
