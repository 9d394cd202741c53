#include "legacy/fm/fm.hpp"

#include <set>

#include "legacy/fm/translator.hpp"
#include "legacy/prolog/reader.hpp"

namespace ensue::legacy {

struct FmCheck::Parts {
  Parts(Sources& sources, const FmFile& file, const std::vector<TraceSource>& files)
      : loaded(sources, files, file, model), atoms(model, loaded), traces(model.runs.size()) {}

  Model model;
  LoadedTraces loaded;
  AtomStates atoms;
  std::vector<std::optional<Trace>> traces;
  std::vector<std::vector<Mention>> mentions;  ///< By property.
  Diagnostics errors;
};

FmCheck::FmCheck(Sources& sources, const std::string& path,
                 const std::vector<TraceSource>& traces) {
  const FileId id = sources.read(path);
  const FmFile file(sources, id);
  if (traces.empty()) {
    throw Error({id}, "these properties need a trace to be checked on",
                "give one or more with `--trace FILE`");
  }
  parts_ = std::make_unique<Parts>(sources, file, traces);
  Model& model = parts_->model;
  for (const Diagnostic& diagnostic : file.diagnostics) {
    (diagnostic.severity == Severity::error ? parts_->errors : model.warnings)
        .push_back(diagnostic);
  }
  Translator translator(file, parts_->loaded, model, parts_->atoms);
  std::set<std::string> names;
  for (const FmFile::Denotation& definition : file.definitions) {
    const Term& name = definition.head;
    if (definition.has_parameters || !names.insert(name.name).second) continue;
    Property property{.name = name.name, .span = name.span};
    const std::size_t nodes = model.exprs.size();
    attempt(name.span, property.errors,
            [&] { property.formula = translator.property(name, parts_->mentions.emplace_back()); });
    if (!property.errors.empty()) model.exprs.resize(nodes);
    model.properties.push_back(std::move(property));
  }
}

FmCheck::~FmCheck() = default;

const Model& FmCheck::model() const { return parts_->model; }

const Diagnostics& FmCheck::errors() const { return parts_->errors; }

Evidence FmCheck::evidence() {
  Parts* const parts = parts_.get();
  const auto trace = [parts](std::uint32_t run) -> const Trace& {
    // Every atom is read in a named run, so the model's own may be any.
    if (run == none) run = 0;
    if (!parts->traces[run]) parts->traces[run] = parts->atoms.trace(run);
    return *parts->traces[run];
  };
  const auto cuts = [parts](const Property& property) {
    return parts->atoms.cuts(parts->mentions[&property - parts->model.properties.data()]);
  };
  return {trace, cuts};
}

}  // namespace ensue::legacy
