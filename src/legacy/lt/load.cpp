#include "legacy/lt/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "base/spelling.hpp"
#include "legacy/lt/clauses.hpp"
#include "legacy/lt/connectives.hpp"
#include "legacy/lt/display.hpp"
#include "legacy/prolog/reader.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/scope/solutions.hpp"
#include "resolve/unproduced.hpp"

namespace ensue::legacy {
namespace {

using Definition = Constants::Definition;

constexpr std::int64_t default_end = 200;
constexpr std::size_t most_runs = 100'000;
// A finer step than 1 adds rows to tables, so it is taken only while they stay this few.
constexpr std::int64_t most_fine_steps = 1'000'000;

std::string plain_text(const Term& name) { return name.is_name() ? name.name : text_of(name); }

// A shell would make quotes round a capitalised name hard to type.
Term read_option(std::string_view option, const std::string& text) {
  try {
    Term term = read_term(text, leadsto_operators());
    if (term.is_wildcard()) term.shape = Term::Shape::compound;
    refuse_wildcards(term);
    return term;
  } catch (const Error& error) {
    throw Error({}, fmt::format("in `{}{}`: {}", option, text, error.what()));
  }
}

// A model whose rules all look back over the same short time advances in steps of that length.
Time natural_step(const Model& model) {
  if (model.rules.empty()) return 1;
  const Time g = model.rules.front().timing.g;
  const bool is_shared =
      std::ranges::all_of(model.rules, [&](const Rule& rule) { return rule.timing.g == g; });
  const bool is_few = (model.end - model.start).real() <= g.real() * most_fine_steps;
  return is_shared && g < 1 && is_few ? g : 1;
}

class Loader {
 public:
  Loader(Sources& sources, const std::string& path, const Overrides& overrides)
      : id_(sources.read(path)) {
    const std::string& text = sources[id_].text;
    for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
      line_ends_.push_back(at);
    }
    file_ = read_specification(sources, id_, diagnostics_);
    // Entries that were lost would only make the others look wrong.
    throw_if_errors(diagnostics_);
    rule_names_ = rule_names(file_.rules);
    read_overrides(overrides);
  }

  Leadsto load(std::string name) && {
    std::vector<Run> runs;
    if (!file_.model) {
      runs.push_back({std::nullopt, build({}, std::nullopt)});
    } else {
      attempt(file_.model->span, diagnostics_, [&] { add_combinations(runs); });
    }
    tidy_diagnostics();
    std::ranges::move(*unproduced_, std::back_inserter(diagnostics_));
    tidy_diagnostics();
    return {std::move(name), std::move(file_), std::move(runs), std::move(*first_constants_),
            std::move(diagnostics_)};
  }

 private:
  void tidy_diagnostics() {
    std::ranges::sort(diagnostics_);
    diagnostics_.erase(std::ranges::unique(diagnostics_).begin(), diagnostics_.end());
    throw_if_errors(diagnostics_);
  }

  void read_overrides(const Overrides& overrides) {
    std::vector<Term> settable;
    settable.reserve(file_.constants.size());
    for (const Term& constant : file_.constants) settable.push_back(constant[0]);
    if (file_.model) {
      for (const Declaration& parameter : template_variables(*file_.model)) {
        settable.push_back(*parameter.name);
      }
    }
    std::vector<std::string> names;
    std::ranges::transform(settable, std::back_inserter(names), plain_text);
    // The last `--set` of a name wins, as the first definition does.
    for (const auto& [name, value, given_at] : overrides.parameters) {
      const auto found = std::ranges::find(names, name);
      if (found == names.end()) {
        throw Error({}, fmt::format("cannot set `{}`: the model has no such constant", name),
                    suggest(name, names));
      }
      overrides_.insert(overrides_.begin(), {settable[found - names.begin()],
                                             read_option(fmt::format("--set {}=", name), value)});
    }
    if (overrides.end) file_.end_time = Term{"end_time", {read_option("--end ", *overrides.end)}};
  }

  Constants constants_with(const std::vector<Definition>& parameters) const {
    Constants constants;
    for (const Definition& parameter : parameters) constants.define(parameter);
    for (const Definition& given : overrides_) constants.define(given);
    for (const Term& entry : file_.constants) constants.define({entry[0], entry[1]});
    return constants;
  }

  const Definition* override_of(const Term& name) const {
    const auto found = std::ranges::find(overrides_, name, &Definition::name);
    return found == overrides_.end() ? nullptr : &*found;
  }

  void add_combinations(std::vector<Run>& runs) {
    const Term& written = (*file_.model)[0];
    const Constants constants = constants_with({});
    const Term list{std::string(list_functor), written.arguments, written.span};
    const Term declared = constants.expand({"model", {list}, written.span})[0];
    Model scratch;
    Vocabulary words(scratch, constants, file_.sorts, {});
    std::vector<std::vector<Definition>> combinations;
    Scope scope;
    words.sorts.for_each(declarations_in(declared), scope, "each value gives a run", [&] {
      std::vector<Definition> parameters;
      for (const Binding& binding : scope) {
        const Term& name = *binding.declaration.name;
        parameters.push_back({name, term_of(binding.value, scratch.terms, name.span), true});
        const Definition* given = override_of(name);
        if (given != nullptr && given->value != parameters.back().value) return;
      }
      combinations.push_back(std::move(parameters));
      if (combinations.size() > most_runs) {
        throw Error({}, fmt::format("this makes more than the limit of {} runs", most_runs));
      }
    });
    if (combinations.empty()) {
      throw Error({}, "no combination of the model's parameters is left to run",
                  "a sort is empty, or `--set` gives a value outside it");
    }
    for (const std::vector<Definition>& parameters : combinations) {
      Term name{written.name};
      for (const Definition& parameter : parameters) name.arguments.push_back(parameter.value);
      runs.push_back({name, build(parameters, name)});
      if (std::ranges::count(diagnostics_, Severity::error, &Diagnostic::severity) > 0) return;
      tidy_diagnostics();
    }
  }

  std::string place_of(const Term& entry) const {
    const auto line = std::ranges::lower_bound(line_ends_, entry.span.begin) - line_ends_.begin();
    return fmt::format("{} at line {}", head_of(entry).name, line + 1);
  }

  Model build(const std::vector<Definition>& parameters, const std::optional<Term>& run) {
    Model model;
    const Constants constants = constants_with(parameters);
    if (!first_constants_) first_constants_ = constants;
    Vocabulary words(model, constants, file_.sorts, file_.closed);
    record_parameters(words, constants, parameters);
    const std::optional<Time> lambda = set_times(words, constants);
    for (const Term& entry : file_.intervals) {
      attempt(entry.span, diagnostics_, [&] {
        for_each_solution(entry, {}, constants, [&](const Term& head) {
          add_interval(words, IntervalEntry(constants.expand(head)), place_of(entry));
        });
      });
    }
    for (std::size_t i = 0; i < file_.rules.size(); ++i) {
      const Term& entry = file_.rules[i];
      attempt(entry.span, diagnostics_, [&] {
        add_rule(words, RuleEntry(constants.expand(entry)),
                 {place_of(entry), name_in_run(rule_names_[i], run)}, lambda);
      });
    }
    model.step = natural_step(model);
    model.shown = Display(file_.hints, model.terms).shown;
    std::ranges::move(std::exchange(model.warnings, {}), std::back_inserter(diagnostics_));
    find_unproduced(model);
    return model;
  }

  // What one run of a family lacks, another may have been written for.
  void find_unproduced(Model& model) {
    if (unproduced_ && unproduced_->empty()) return;
    std::vector<ExprId> reads;
    for (ExprId id = 0; id < model.exprs.size(); ++id) {
      if (model[id].op == Op::holds) reads.push_back(id);
    }
    resolve::warn_of_unproduced(model, reads, id_,
                                "set it in an `interval`, or in the consequent of a rule");
    Diagnostics found = std::exchange(model.warnings, {});
    std::ranges::sort(found, {}, &Diagnostic::span);
    if (!unproduced_) unproduced_ = found;
    std::erase_if(*unproduced_, [&](const Diagnostic& warning) {
      return !std::ranges::binary_search(found, warning.span, {}, &Diagnostic::span);
    });
  }

  // Constants that are numbers, and whatever was chosen from outside.
  void record_parameters(Vocabulary& words, const Constants& constants,
                         const std::vector<Definition>& parameters) {
    Model& model = words.model;
    for (const auto& [name, value, has_sort] : parameters) {
      model.parameters.push_back(
          {.name = name.name, .value = value_of(value, model.terms), .span = name.span});
    }
    std::set<std::string> seen;
    for (const Term& entry : file_.constants) {
      const Term& name = entry[0];
      if (constants.find(name)->has_sort || !seen.insert(plain_text(name)).second) continue;
      attempt(entry.span, diagnostics_, [&] {
        const Term value = constants.expand(name);
        std::optional<Value> known = words.expressions.known_number(value);
        if (!known && override_of(name) != nullptr) known = value_of(value, model.terms);
        if (known)
          model.parameters.push_back(
              {.name = plain_text(name), .value = *known, .span = name.span});
      });
    }
  }

  // Returns the lambda.
  std::optional<Time> set_times(Vocabulary& words, const Constants& constants) {
    const auto read = [&](const std::optional<Term>& entry) {
      std::optional<Time> time;
      Scope scope;
      if (!entry) return time;
      attempt(entry->span, diagnostics_,
              [&] { time = words.expressions.time(constants.expand((*entry)[0]), scope); });
      return time;
    };
    Model& model = words.model;
    model.start = read(file_.start_time).value_or(0);
    model.end = read(file_.end_time).value_or(default_end);
    if (const auto& entry = file_.end_time ? file_.end_time : file_.start_time) {
      model.time_span = entry->span;
    }
    if (model.end <= model.start) {
      diagnostics_.push_back(
          {model.time_span, fmt::format("the run must end after it starts, but goes from {} to {}",
                                        model.start.text(), model.end.text())});
    }
    const std::optional<Time> lambda = read(file_.global_lambda);
    if (lambda && (*lambda < 0 || *lambda > 1)) {
      diagnostics_.push_back(
          {file_.global_lambda->span,
           fmt::format("`global_lambda` must be from 0 to 1, not {}", lambda->text())});
    }
    return lambda;
  }

  FileId id_;
  Diagnostics diagnostics_;
  std::optional<Diagnostics> unproduced_;  ///< The warnings that all runs so far have given.
  Specification file_;
  std::vector<std::size_t> line_ends_;
  std::vector<std::string> rule_names_;
  std::vector<Definition> overrides_;
  std::optional<Constants> first_constants_;
};

}  // namespace

Leadsto load_lt(Sources& sources, const std::string& path, const Overrides& overrides) {
  return Loader(sources, path, overrides).load(std::filesystem::path(path).filename());
}

}  // namespace ensue::legacy
