#include "legacy/convert/convert.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "legacy/convert/comparison.hpp"
#include "legacy/convert/page.hpp"
#include "legacy/convert/statements.hpp"
#include "legacy/lt/run.hpp"
#include "legacy/prolog/text.hpp"
#include "resolve/load.hpp"

namespace ensue::legacy {
namespace convert {
namespace {

// Draws are keyed alike in both languages, so a few seeds try different paths through the rules.
constexpr std::uint64_t seeds_tried = 3;

bool may_stand_for(const Term& written, const Term& ground) {
  if (written.is_wildcard() || is_evaluated(written)) return true;
  if (written.is_number()) return canonical(written.number) == ground.number;
  return ground.is(written.name) &&
         std::ranges::equal(written.arguments, ground.arguments, may_stand_for);
}

class Conversion {
 public:
  Conversion(const Sources& sources, const Leadsto& file)
      : sources_(sources),
        file_(file),
        original_(run(0)),
        glossary_(file),
        outline_(outline_of(sources, file, glossary_)) {}

  std::string text(bool trusts_run) {
    const States states =
        infer_states(outline_, glossary_, file_.runs.front().model, original_, trusts_run);
    const Context context{file_, glossary_, outline_, states, original_, trusts_run};
    Contents contents{preamble_of(context), states.declarations, {}, show_statement(context)};
    for (Passage& statement : statements_of(context)) {
      contents.first_use = std::min(contents.first_use, statement.span);
      contents.passages.push_back(std::move(statement));
    }
    Page page = lay_out(sources_, file_.specification.comments, std::move(contents));
    verify(page);
    return std::move(page.text);
  }

 private:
  History run(std::uint64_t seed) const {
    return std::move(run_all(file_, {.seed = seed, .engine = Engine::events}).traces.front());
  }

  void verify(const Page& page) const {
    const bool draws = std::ranges::any_of(outline_.statements, &Statement::draws);
    std::optional<Difference> difference;
    Sources sources;
    sources.add("converted.ens", page.text);
    const Model model = blaming(page, [&] { return load_ens(sources, "converted.ens"); });
    for (std::uint64_t seed = 0; seed < (draws ? seeds_tried : 1) && !difference; ++seed) {
      History converted(model.terms);
      Chronicler chronicler(model, converted);
      blaming(page, [&] {
        return simulate(Plan(model), {.seed = seed, .engine = Engine::events}, chronicler);
      });
      difference = first_difference(seed == 0 ? original_ : run(seed), converted);
    }
    if (difference) refuse(*difference);
  }

  // An error in the new model is put down to the entry that it came from.
  template <class Work>
  std::invoke_result_t<Work> blaming(const Page& page, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      const Diagnostic& cause =
          *std::ranges::find(error.diagnostics(), Severity::error, &Diagnostic::severity);
      const Span span = page.origin_of(cause.span.begin);
      const auto statement = std::ranges::find(outline_.statements, span, &Statement::span);
      throw Error(span, fmt::format("cannot convert {}: in the new language, {}",
                                    statement == outline_.statements.end() ? "this entry"
                                                                           : statement->title(),
                                    cause.message));
    }
  }

  [[noreturn]] void refuse(const Difference& difference) const {
    std::vector<const Statement*> setters;
    for (const Statement& statement : outline_.statements) {
      bool sets = false;
      for_each_part(statement.consequent, [&](const Formula& part) {
        sets |= part.shape == Formula::Shape::atom && may_stand_for(*part.term, difference.atom);
      });
      if (sets) setters.push_back(&statement);
    }
    std::ranges::stable_partition(setters, &Statement::is_rule);
    const Statement& culprit = setters.empty() ? outline_.statements.front() : *setters.front();
    Diagnostic refusal{
        culprit.span, fmt::format("cannot convert {}: {}", culprit.title(), difference.account),
        culprit.draws() ? "it would have to become several rules, which draw differently"
                        : "most often the meaning hangs on 1 against 1.0, which are one value in "
                          "the new language"};
    for (const Statement* other : setters) {
      if (other->span == culprit.span) continue;
      refusal.notes.push_back({other->span, other->title() + " can set it too"});
    }
    throw Error(std::move(refusal));
  }

  const Sources& sources_;
  const Leadsto& file_;
  History original_;
  Glossary glossary_;
  Outline outline_;
};

}  // namespace
}  // namespace convert

std::string convert_to_ens(const Sources& sources, const Leadsto& file) {
  if (file.runs.size() > 1) {
    const Term& name = *file.runs.front().name;
    std::string options;
    const std::vector<Declaration> parameters = template_variables(*file.specification.model);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      options += fmt::format(" --set {}={}", parameters[i].name->name, text_of(name[i]));
    }
    throw Error(file.specification.model->span,
                fmt::format("cannot convert this `model` entry: it gives {} traces, and a new "
                            "model has one",
                            file.runs.size()),
                "choose one of them, as with" + options);
  }
  convert::Conversion conversion(sources, file);
  try {
    return conversion.text(true);
  } catch (const Error&) {
    return conversion.text(false);
  }
}

}  // namespace ensue::legacy
