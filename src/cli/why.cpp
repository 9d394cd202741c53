// `ensue why`: the causes of an atom's value, or of a property's failure.
#include "cli/why.hpp"

#include <fmt/core.h>

#include "base/spelling.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "report/answer.hpp"
#include "table/term_text.hpp"

namespace ensue::cli {
namespace {

class WhyCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{
        model_argument(path_),
        {"ATOM_OR_PROPERTY", "", "Such as 'wet(ann)', 'at(ann, park)', a property or a measure",
         [this](const auto& text) { question_.text = text; }, Option::Count::one},
        {"--at", "T", "The time in question (default: the last step)",
         [this](const auto& text) { question_.time = time_in("--at", text); }},
        {"--depth", "N", "Explain N levels of atoms (default: as many as fill a page or two)",
         [this](const auto& text) { question_.depth = whole_number("--depth", text, 0, 1'000); }},
        {"--run", "NAME", "Ask about a named run, or one of the runs of an .lt file",
         [this](const auto& text) { run_ = text; }}};
    shared_.add_all(options);
    return {"why",
            "Say why an atom holds or does not, or why a property fails",
            std::move(options),
            {"ensue why models/examples/rain.ens 'at(ann)' --at 20",
             "ensue why model.ens 'level(1)' --at 50 --depth 2", "ensue why model.ens bounded",
             "ensue why old.lt 'alarm' --at 12 --format json"}};
  }

  Status execute(Session& session) override {
    std::optional<ProgressBar> bar(session.err);
    Subject subject{path_, shared_.overrides, shared_.run};
    subject.options.progress = [&](double share) { bar->show(share); };
    std::optional<ModelFile> file = session.load(path_, shared_.overrides);
    const std::optional<std::size_t> own = run_.empty() ? 0 : run_named(*file, run_);
    if (!own) {
      subject = subject_of(file->model(), named_run(*file), subject);
      file.emplace(session.sources, subject.path, subject.overrides);
    }
    const explain::Answer answer =
        ask_why(session.sources, *file, own.value_or(0), subject, question_);
    bar.reset();
    session.out.write(shared_.format == Format::json
                          ? answer_json(session.sources, answer)
                          : answer_text(session.sources, answer, session.out.colour,
                                        session.out.is_terminal ? session.out.width : SIZE_MAX));
    return Status::done;
  }

 private:
  const NamedRun& named_run(const ModelFile& file) const {
    std::vector<std::string> names;
    for (const NamedRun& run : file.model().runs) {
      if (names.emplace_back(file.model().terms.text(run.name)) == run_) return run;
    }
    for (std::size_t run = 0; run < file.runs(); ++run) {
      if (!file.name(run).empty()) names.push_back(file.name(run));
    }
    const std::string close = suggest(run_, names);
    throw Error({}, fmt::format("the model has no run `{}`", run_),
                close.empty() && !names.empty() ? "one of its runs is `" + names[0] + '`' : close);
  }

  std::string path_;
  std::string run_;
  explain::Question question_;
  SharedOptions shared_;
};

}  // namespace

Time time_in(std::string_view option, const std::string& text) {
  Terms terms;
  const std::size_t stroke = text.find('/');
  const Value above = term_from_text(text.substr(0, stroke), terms);
  const Value below = stroke == std::string::npos ? Value::integer(1)
                                                  : term_from_text(text.substr(stroke + 1), terms);
  if (!above.is_number() || !below.is_number() || below.as_real() == 0) {
    throw Error({},
                fmt::format("`{}` takes a time, such as 12, 2.5 or 1/3, not `{}`", option, text));
  }
  return Time::of(above) / Time::of(below);
}

std::optional<std::size_t> run_named(const ModelFile& file, const std::string& name) {
  const auto squeezed = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  for (std::size_t run = 0; run < file.runs(); ++run) {
    if (squeezed(file.name(run)) == squeezed(name)) return run;
  }
  return std::nullopt;
}

explain::Answer ask_why(Sources& sources, const ModelFile& file, std::size_t run,
                        const Subject& subject, explain::Question question) {
  const Model& model = file.model(run);
  const auto is_named = [&](const State& state) {
    return model.terms.spelling(state.name) == question.text;
  };
  // A property has no time to be asked at, so with one, a state of the same name is meant.
  const bool is_state = std::ranges::any_of(model.states, is_named);
  const bool is_property = std::ranges::count(model.properties, question.text, &Property::name) > 0;
  const bool is_measure = std::ranges::count(model.measures, question.text, &Measure::name) > 0;
  if (is_state ? is_property && !question.time : is_property || is_measure) {
    return explain::why_property(sources, subject.path, model, subject.overrides, subject.options,
                                 question);
  }
  const Plan plan(model);
  if (file.leadsto() != nullptr)
    question.number_places = file.recorded(run, plan, {}).number_places;
  explain::Answer answer = explain::why_atom(sources, plan, subject.options, question);
  if (file.runs() > 1) answer.text = fmt::format("in the run {}, {}", file.name(run), answer.text);
  return answer;
}

std::unique_ptr<Command> make_why() { return std::make_unique<WhyCommand>(); }

}  // namespace ensue::cli
