#include "inquiry/model_file.hpp"

#include <fmt/core.h>

#include "base/output.hpp"
#include "legacy/lt/display.hpp"
#include "legacy/prolog/text.hpp"
#include "resolve/load.hpp"
#include "stored/recording.hpp"

namespace ensue {
namespace {

// A curve's column is named without its number, so that name must select it.
std::optional<Pattern> pattern_with_number(const Model& model, const std::string& text) {
  if (!text.ends_with(')')) return std::nullopt;
  try {
    return parse_pattern(model, text.substr(0, text.size() - 1) + ",_)");
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

bool is_leadsto(const std::string& path) { return ending_of(path) == ".lt"; }

bool is_plainly_trace(const std::string& path) {
  return find_trace_format(path) && ending_of(path) != ".txt";
}

void require_model_ending(const std::string& path) {
  if (is_plainly_trace(path) || ending_of(path) == ".fm") {
    throw Error({}, fmt::format("{} is not a model", path),
                "a model is an .ens or .lt file; `ensue check` reads traces and .fm files");
  }
}

ModelFile::ModelFile(Sources& sources, const std::string& path, const Overrides& overrides) {
  require_model_ending(path);
  if (is_leadsto(path)) {
    leadsto_.emplace(legacy::load_lt(sources, path, overrides));
  } else {
    model_.emplace(load_ens(sources, path, overrides));
  }
}

Model load_model(Sources& sources, const std::string& path, const Overrides& overrides) {
  ModelFile file(sources, path, overrides);
  file.require_one_run();
  return std::move(file.leadsto_ ? file.leadsto_->runs[0].model : *file.model_);
}

void ModelFile::require_one_run() const {
  if (runs() == 1) return;
  throw Error(leadsto_->specification.model->span,
              fmt::format("this makes {} runs, where one is wanted", runs()),
              "choose one by giving its variables values with `--set`");
}

std::string ModelFile::name(std::size_t run) const {
  if (!leadsto_ || !leadsto_->runs[run].name) return {};
  return legacy::text_of(*leadsto_->runs[run].name);
}

std::vector<Pattern> ModelFile::patterns(std::size_t run,
                                         const std::vector<std::string>& texts) const {
  std::vector<Pattern> read;
  Diagnostics errors;
  for (const std::string& text : texts) {
    const auto curve = leadsto_ ? pattern_with_number(model(run), text) : std::nullopt;
    if (curve) read.push_back(*curve);
    try {
      read.push_back(parse_pattern(model(run), text));
    } catch (const Error& error) {
      if (!curve) errors.push_back(error.diagnostics().front());
    }
  }
  throw_if_errors(errors);
  return read;
}

Take ModelFile::take(std::size_t run, Selection selection) const {
  Take made{std::move(selection), name(run), leadsto_.has_value()};
  if (!leadsto_) return made;
  const legacy::Display display(leadsto_->specification.hints, model(run).terms);
  for (const auto& [atoms, path] : display.graphs) made.number_places.push_back({atoms, path});
  return made;
}

Take ModelFile::recorded(std::size_t run, const Plan& plan,
                         const std::vector<std::string>& texts) const {
  return take(run, {plan, patterns(run, texts)});
}

Take ModelFile::shown(std::size_t run, const Plan& plan, const std::vector<std::string>& texts,
                      std::size_t most_of_state) const {
  if (!texts.empty()) return take(run, {plan, patterns(run, texts), {}, most_of_state});
  std::vector<Pattern> hidden;
  if (leadsto_) hidden = legacy::Display(leadsto_->specification.hints, model(run).terms).hidden;
  return take(run, {plan, model(run).shown, hidden, most_of_state});
}

void ModelFile::for_each_run(const RunOptions& options, const RunOne& run_one) const {
  std::size_t run = 0;
  RunOptions counted = options;
  if (options.progress) {
    counted.progress = [&](double share) {
      options.progress((static_cast<double>(run) + share) / static_cast<double>(runs()));
    };
  }
  for (; run < runs(); ++run) {
    try {
      run_one(run, Plan(model(run)), counted);
    } catch (const Error& error) {
      Diagnostics named = error.diagnostics();
      if (name(run).empty() || named.front().span.file == no_file) throw;
      named.front().message.insert(0, fmt::format("in the run `{}`, ", name(run)));
      throw Error(std::move(named));
    }
  }
}

}  // namespace ensue
