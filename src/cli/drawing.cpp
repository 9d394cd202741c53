#include "cli/drawing.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/spelling.hpp"
#include "cli/options.hpp"
#include "inquiry/inquiry.hpp"
#include "report/command_line.hpp"

namespace ensue::cli {
namespace {

std::string stem_of(const std::string& path) { return std::filesystem::path(path).stem(); }

// `own_names` gathers what the model's own run has in place of each assignment.
Subject overlay_for(const std::string& text, const Model& model, const Subject& own,
                    std::vector<std::string>& own_names) {
  Subject subject = own;
  if (text.find('=') != std::string::npos && !std::filesystem::exists(text)) {
    const Overrides::Assignment assignment = assignment_in("--overlay", text);
    const auto parameter = std::ranges::find(model.parameters, assignment.name, &Parameter::name);
    const bool is_parameter = parameter != model.parameters.end();
    if (!is_parameter && assignment.name == "seed") {
      subject.options.seed = whole_number("--overlay seed", assignment.value, 0, UINT64_MAX);
    } else {
      subject.overrides.parameters.push_back(assignment);
    }
    subject.name = assignment.name + " = " + assignment.value;
    const std::string other = assignment.name + " = " +
                              (is_parameter ? model.terms.text(canonical(parameter->value))
                                            : std::to_string(own.options.seed));
    if (std::ranges::count(own_names, other) == 0) own_names.push_back(other);
    return subject;
  }
  if (is_model_path(text)) {
    subject.path = text;
    subject.name = stem_of(text) == stem_of(own.path) ? text : stem_of(text);
    return subject;
  }
  std::vector<std::string> names;
  for (const NamedRun& run : model.runs) {
    if (names.emplace_back(model.terms.text(run.name)) == text) return subject_of(model, run, own);
  }
  const std::string close = suggest(text, names);
  throw Error(
      {}, fmt::format("the model has no run `{}` to overlay", text),
      close.empty() ? "`--overlay` takes NAME=VALUE, a model's file or the name of a run" : close);
}

}  // namespace

bool is_model_path(const std::string& path) {
  return ending_of(path) == ".ens" || ending_of(path) == ".lt";
}

Subject subject_of(const Model& model, const NamedRun& run, const Subject& own) {
  Subject subject{run.path.empty() ? own.path : run.path, overrides_of(run, own.overrides),
                  own.options, model.terms.text(run.name)};
  subject.options.seed = run.seed.value_or(own.options.seed);
  return subject;
}

std::string command_line(const Subject& subject) {
  return run_command(subject.path, subject.overrides, subject.options.seed);
}

Drawing::Drawing(const ModelFile& file, Subject own, const std::vector<std::string>& overlays,
                 const std::vector<picture::Medium>& media, std::vector<std::string> recorded,
                 std::int64_t every)
    : file_(file), own_(std::move(own)), recorded_(std::move(recorded)), sampling_{.every = every} {
  std::vector<std::string> own_names;
  for (const std::string& text : overlays) {
    overlays_.push_back(overlay_for(text, file.model(), own_, own_names));
  }
  for (const std::string& name : own_names) own_.name += (own_.name.empty() ? "" : ", ") + name;
  if (own_.name.empty()) own_.name = stem_of(own_.path);
  for (const picture::Medium medium : media) figures_[medium].title = stem_of(own_.path);
  begin_subject(own_);
}

void Drawing::begin_subject(const Subject& subject) {
  std::vector<Sink*> sinks;
  sinks.reserve(figures_.size());
  for (auto& [medium, figure] : figures_) {
    sinks.push_back(&sketchers_.emplace_back(figure, medium, subject.name));
  }
  recorder_.emplace(sampling_, std::move(sinks));
}

Observer& Drawing::observe(const ModelFile& file, std::size_t run, const Plan& plan) {
  // One atom too many tells the figure that it lacks some.
  return recorder_->observe(file.shown(run, plan, recorded_, Sketcher::most_strokes_of_state + 1));
}

Observer& Drawing::observe(std::size_t run, const Plan& plan) { return observe(file_, run, plan); }

Subject Drawing::subject_named(const std::string& name) const {
  const auto overlay = std::ranges::find(overlays_, name, &Subject::name);
  if (overlay != overlays_.end()) return *overlay;
  const Model& model = file_.model();
  for (const NamedRun& run : model.runs) {
    if (name != own_.name && model.terms.text(run.name) == name)
      return subject_of(model, run, own_);
  }
  return own_;
}

void Drawing::finish(Sources& sources) {
  recorder_->finish();
  if (overlays_.empty() && figures_.begin()->second.runs.empty()) {
    for (const NamedRun& run : file_.model().runs) {
      if (is_model_path(run.path)) overlays_.push_back(subject_of(file_.model(), run, own_));
    }
  }
  for (const Subject& subject : overlays_) {
    const ModelFile file(sources, subject.path, subject.overrides);
    begin_subject(subject);
    file.for_each_run(subject.options,
                      [&](std::size_t run, const Plan& plan, const RunOptions& options) {
                        simulate(plan, options, observe(file, run, plan));
                      });
    recorder_->finish();
  }
}

}  // namespace ensue::cli
