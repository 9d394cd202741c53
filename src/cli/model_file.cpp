#include "cli/model_file.hpp"

#include <fmt/core.h>

#include "legacy/prolog/text.hpp"
#include "resolve/load.hpp"

namespace ensue::cli {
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

ModelFile::ModelFile(Session& session, const std::string& path, const Overrides& overrides) {
  const std::string ending = ending_of(path);
  if (ending == ".lt") {
    leadsto_.emplace(legacy::load_lt(session.sources, path, overrides));
    session.report(leadsto_->warnings);
  } else if (ending == ".csv" || ending == ".json" || ending == ".tr" || ending == ".fm") {
    throw Error({}, fmt::format("{} is not a model", path),
                "a model is an .ens or .lt file; `ensue check` reads traces and .fm files");
  } else {
    model_.emplace(load_ens(session.sources, path, overrides));
    session.report(model_->warnings);
  }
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

}  // namespace ensue::cli
