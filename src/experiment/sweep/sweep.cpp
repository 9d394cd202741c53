#include "experiment/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "experiment/sampler.hpp"
#include "experiment/sweep/rows.hpp"
#include "inquiry/inquiry.hpp"
#include "inquiry/model_file.hpp"
#include "legacy/lt/load.hpp"
#include "report/command_line.hpp"
#include "report/json.hpp"
#include "resolve/load.hpp"
#include "table/numbers.hpp"
#include "trace/recorder.hpp"

namespace ensue::experiment {
namespace {

/// Of a table's names and files, so many are tried beforehand.
constexpr std::size_t most_words_tried = 64;
constexpr std::size_t most_default_atoms = 200;
constexpr std::size_t most_recorded_atoms = 10'000;

class HeadingNames final : public Sink {
 public:
  void begin(std::span<const Heading> headings, bool /*has_named_runs*/) override {
    for (const Heading& heading : headings) names.push_back(heading.name);
  }
  void begin_run(const RecordedRun& /*run*/) override {}
  void add(const Row& /*row*/) override {}
  void finish() override {}

  std::vector<std::string> names;
};

class Groundwork {
 public:
  Groundwork(Sources& sources, const SweepOptions& options)
      : sources_(sources),
        options_(options),
        study_{{}, options.path, options.overrides, options.run.engine} {}

  Sweep prepare() && {
    std::vector<Axis> axes;
    axes.reserve(options_.varied.size());
    for (const std::string& text : options_.varied) {
      axes.push_back(axis_from_option(text, study_.words));
    }
    // The declared values may be no use at all, like the name of a file that is not there.
    try {
      load(options_.overrides);
    } catch (const Error&) {
      if (axes.empty() && options_.table.empty()) throw;
    }
    if (!options_.table.empty()) {
      axes.insert(axes.begin(),
                  axis_from_table(sources_, options_.table, parameters(), study_.words));
    }
    Design design(axes, options_.run.seed, options_.seeds);
    study_.varied = design.names();
    refuse_set_and_varied();
    if (models_.empty()) load(study_.overrides_with(point(design, 0)));
    try_values(design);
    if (models_.size() > 1) {
      axes.insert(axes.begin(), axis_of_runs());
      design = Design(std::move(axes), options_.run.seed, options_.seeds);
      study_.varied = design.names();
    }
    choose_columns(design);
    study_.sources = sources_;
    note_inputs(design);
    study_.runs = design.runs();
    const Hash fingerprint = fingerprint_of(design);
    std::vector<bool> is_refuted;
    for (const Property& property : model().properties) is_refuted.push_back(property.is_refuted);
    return {std::move(study_), std::move(design), fingerprint, std::move(is_refuted),
            std::move(warnings_)};
  }

 private:
  const Model& model() const { return models_.front(); }
  std::span<const Parameter> parameters() const {
    return models_.empty() ? std::span<const Parameter>() : model().parameters;
  }

  void load(const Overrides& overrides) {
    if (!is_leadsto(options_.path)) {
      warnings_ = models_.emplace_back(load_ens(sources_, options_.path, overrides)).warnings;
      return;
    }
    legacy::Leadsto file = legacy::load_lt(sources_, options_.path, overrides);
    warnings_ = std::move(file.warnings);
    for (legacy::Run& run : file.runs) models_.push_back(std::move(run.model));
    if (file.runs.front().name) run_variables_ = file.runs.front().name->arguments.size();
  }

  Hash fingerprint_of(const Design& design) const {
    const std::string settings =
        shell_options(study_.overrides) + header_of(study_) + ENSUE_VERSION;
    return combine(combine(hash_of(sources_), hash_text(settings)), design.hash(study_.words));
  }

  void refuse_set_and_varied() const {
    for (const Overrides::Assignment& assignment : options_.overrides.parameters) {
      if (std::ranges::count(study_.varied, assignment.name) == 0) continue;
      throw Error({}, fmt::format("`{}` is both set and varied", assignment.name));
    }
  }

  static std::vector<Value> point(const Design& design, std::uint64_t run) {
    Batch batch;
    design.fill(run, 1, batch);
    return batch.values;
  }

  // Loading takes far longer than a fast run, so only doubtful values are put to the front end.
  bool is_plainly_fit(const std::string& name, Value value) const {
    const auto found = std::ranges::find(parameters(), name, &Parameter::name);
    if (found == parameters().end() || !found->value.is_number() || !value.is_number() ||
        std::cmp_less(found - parameters().begin(), run_variables_)) {
      return false;
    }
    if (!found->lowest.is_number()) return found->value.is(Kind::real);
    return found->lowest.as_real() <= value.as_real() &&
           value.as_real() <= found->highest.as_real();
  }

  static std::vector<std::uint64_t> telling_points(const Axis& axis, std::size_t name) {
    if (axis.range) return {0, axis.size - 1};
    std::set<TermId> words;
    std::vector<std::uint64_t> telling;
    std::vector<std::uint64_t> numbers;
    for (std::uint64_t i = 0; i < axis.size; ++i) {
      const Value value = axis.at(i, name);
      if (value.is_number()) {
        numbers.push_back(i);
      } else if (words.size() < most_words_tried && words.insert(value.as_term()).second) {
        telling.push_back(i);
      }
    }
    if (numbers.empty()) return telling;
    const auto [least, most] = std::ranges::minmax(
        numbers, {}, [&](std::uint64_t i) { return axis.at(i, name).as_real(); });
    telling.insert(telling.end(), {least, most});
    return telling;
  }

  // An error without a place is about an option. Any other is for the run's own row.
  std::optional<Diagnostic> objection_to(Values values, const std::string& name) const {
    try {
      const Overrides overrides = study_.overrides_with(values);
      if (is_leadsto(options_.path)) {
        legacy::load_lt(sources_, options_.path, overrides);
      } else {
        load_ens(sources_, options_.path, overrides);
      }
    } catch (const Error& error) {
      for (Diagnostic objection : error.diagnostics()) {
        const std::string option = "--set " + name + '=';
        const bool is_about_it = objection.message.find(option) != std::string::npos ||
                                 objection.message.find('`' + name + '`') != std::string::npos;
        if (objection.span.file != no_file || !is_about_it) continue;
        if (objection.message.starts_with(option)) objection.message.replace(0, 6, "cannot vary ");
        return objection;
      }
    }
    return std::nullopt;
  }

  void try_values(const Design& design) const {
    std::size_t column = 0;
    for (const Axis& axis : design.axes()) {
      for (std::size_t i = 0; i < axis.names.size(); ++i, ++column) {
        for (const std::uint64_t telling : telling_points(axis, i)) {
          const Value value = axis.at(telling, i);
          if (is_plainly_fit(axis.names[i], value)) continue;
          const auto objection_in = [&](std::uint64_t run) {
            std::vector<Value> values = point(design, run);
            values[column] = value;
            return objection_to(values, axis.names[i]);
          };
          // Its bounds may depend on another varied parameter.
          std::optional<Diagnostic> objection = objection_in(0);
          if (!objection || !objection_in(design.runs() - 1)) continue;
          if (!axis.lines.empty()) {
            objection->message.insert(
                0, fmt::format("{}, row {}: ", options_.table, axis.lines[telling]));
          }
          throw Error(*objection);
        }
      }
    }
  }

  // The runs of an .lt file's `model` entry are swept too, as far as no option chooses among them.
  Axis axis_of_runs() {
    Axis axis;
    std::set<std::vector<std::string>> seen;
    for (const Model& run : models_) {
      axis.names.clear();
      std::vector<std::string> texts;
      for (const Parameter& variable : std::span(run.parameters).first(run_variables_)) {
        if (std::ranges::count(study_.varied, variable.name) > 0) continue;
        axis.names.push_back(variable.name);
        texts.push_back(variable.value.is_number() ? study_.words.text(variable.value)
                                                   : run.terms.text(variable.value));
      }
      if (!seen.insert(texts).second) continue;
      for (const std::string& text : texts) {
        const std::optional<Value> number = plain_number(text);
        axis.listed.push_back(number ? *number : study_.words.add(text));
      }
      ++axis.size;
    }
    return axis;
  }

  // Runs read files that loading does not. No output may take their place, and a change in them
  // must keep a sweep from being resumed.
  void note_inputs(const Design& design) const {
    note_inputs_of_runs(sources_, options_.path, model(), study_.overrides_with(point(design, 0)));
    std::set<TermId> seen;
    for (const Axis& axis : design.axes()) {
      for (const Value value : axis.listed) {
        if (!value.is(Kind::term) || !seen.insert(value.as_term()).second) continue;
        std::string path = study_.words.text(value);
        if (path.size() > 2 && path.starts_with('"')) path = path.substr(1, path.size() - 2);
        std::error_code ignored;
        if (std::filesystem::is_regular_file(path, ignored)) sources_.add(path, "");
      }
    }
  }

  void choose_columns(const Design& design) {
    for (const Measure& measure : model().measures) study_.measures.push_back(measure.name);
    for (const Property& property : model().properties) study_.properties.push_back(property.name);
    const Plan plan(model());
    if (study_.engine == Engine::native && !runs_natively(plan)) {
      Sampler nobody(model(), {}, {}, false);
      simulate(plan, options_.run, nobody);  // It words the refusal.
    }
    if (!study_.is_checked() || !options_.recorded.empty()) choose_atoms(design);
  }

  // The table's columns must be known before its first row, so the first and last run give them.
  void choose_atoms(const Design& design) {
    std::vector<std::string>& atoms = study_.atoms;
    const auto add = [&](const std::string& name) {
      if (std::ranges::count(atoms, name) == 0) atoms.push_back(name);
    };
    std::vector<std::string> patterns;
    for (const std::string& text : options_.recorded) {
      const bool is_one_atom = text.ends_with(')') && text.find("_,") == std::string::npos &&
                               text.find("_)") == std::string::npos;
      if (is_one_atom && names_atom(model(), text, is_leadsto(options_.path))) {
        add(model().terms.text(atom_named(model(), text, is_leadsto(options_.path))));
      } else {
        patterns.push_back(text);
      }
    }
    if (patterns.empty() && !atoms.empty()) return;
    for (const std::uint64_t run : std::set<std::uint64_t>{0, design.runs() - 1}) {
      const std::vector<std::string> columns = columns_of(design, run, patterns);
      if (columns.size() <= (patterns.empty() ? most_default_atoms : most_recorded_atoms)) {
        std::ranges::for_each(columns, add);
        continue;
      }
      Diagnostic objection{{},
                           fmt::format("a row has no room for {} atoms", columns.size()),
                           "add a measure to the model, or choose a few atoms with `--record`"};
      if (!patterns.empty()) throw Error(objection);
      objection.severity = Severity::warning;
      warnings_.push_back(objection);
      return;
    }
  }

  // Those of a run's trace, as far as the run gets.
  std::vector<std::string> columns_of(const Design& design, std::uint64_t run,
                                      const std::vector<std::string>& texts) const {
    std::optional<Model> own;
    try {
      own = load_model(sources_, options_.path, study_.overrides_with(point(design, run)));
    } catch (const Error&) {
      own = model();
    }
    const Plan plan(*own);
    std::vector<Pattern> patterns;
    patterns.reserve(texts.size());
    for (const std::string& text : texts) patterns.push_back(parse_pattern(*own, text));
    const Selection selection(plan, texts.empty() ? own->shown : patterns);
    HeadingNames headings;
    Recorder recorder({}, {&headings});
    Observer& observer = recorder.observe({selection, {}, is_leadsto(options_.path)});
    try {
      if (selection.is_all_listed()) {
        observer.begin({.end = 1});
        observer.finish();
      } else {
        simulate(plan, options_.run, observer);
      }
    } catch (const Error&) {
      observer.finish();  // The run's row will say what went wrong.
    }
    recorder.finish();
    return headings.names;
  }

  Sources& sources_;
  const SweepOptions& options_;
  Study study_;
  std::vector<Model> models_;      ///< Several only for an .lt file with a `model` entry.
  std::size_t run_variables_ = 0;  ///< Of that entry. They are the first parameters.
  Diagnostics warnings_;
};

}  // namespace

std::string Sweep::command_for(std::uint64_t run) const {
  Batch batch;
  design.fill(run, 1, batch);
  return run_command(study.path, study.overrides_with(batch.values), batch.seeds.front());
}

Sweep prepare_sweep(Sources& sources, const SweepOptions& options) {
  return Groundwork(sources, options).prepare();
}

}  // namespace ensue::experiment
