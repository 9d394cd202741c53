#include "legacy/fm/names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/scope/declarations.hpp"

namespace ensue::legacy {
namespace {

std::optional<Declared> declaration_in(const Term& term) {
  if (is_annotated(term)) return Declared{&term};
  if (!comparison_of(term)) return std::nullopt;
  // In `t1:interval < t2:interval < t3:interval` the one in the middle is the new one.
  if (comparison_of(term[1]) && is_annotated(term[1][0])) return Declared{&term[1][0], &term, true};
  if (comparison_of(term[0]) && is_annotated(term[0][1])) return Declared{&term[0][1], &term, true};
  if (is_annotated(term[0])) return Declared{&term[0], &term};
  if (is_annotated(term[1])) return Declared{&term[1], &term};
  return std::nullopt;
}

[[noreturn]] void refuse_recursion(Phrase reference, const FmFile::Denotation& definition) {
  std::string cycle = definition.head.name;
  for (const Frame* frame = reference.frame;; frame = frame->outer) {
    if (frame->definition == nullptr) continue;
    cycle.insert(0, frame->definition->head.name + " -> ");
    if (frame->definition == &definition) break;
  }
  throw Error(reference->span,
              fmt::format("the property `{}` is recursive: {}", definition.head.name, cycle));
}

}  // namespace

const Frame* Names::find(const std::string& name, const Frame* frame) {
  for (; frame != nullptr && frame->definition == nullptr; frame = frame->outer) {
    if (frame->name->name == name) return frame;
  }
  return nullptr;
}

std::vector<std::string> Names::visible(const Frame* frame) {
  std::vector<std::string> names;
  for (; frame != nullptr && frame->definition == nullptr; frame = frame->outer) {
    names.push_back(frame->name->name);
  }
  return names;
}

const Frame* Names::find_annotated(Phrase use) {
  const Term& name = *use[0].term;
  refuse_wildcards(*use.term);
  if (!name.is_name()) throw Error(name.span, "only a variable can stand before `:`");
  const Frame* found = find(name.name, use.frame);
  if (found == nullptr) throw undeclared(name, visible(use.frame));
  if (const std::string sort = sort_name(use[1]); sort != found->sort) {
    throw wrong_sort(*use.term, found->name->span, found->sort, sort);
  }
  return found;
}

const Constants::Definition* Names::find_constant(Phrase phrase) {
  if (phrase->is_number() || !file_.constant_signatures.contains({phrase->name, phrase.size()})) {
    return nullptr;
  }
  Term name{phrase->name};
  for (std::size_t i = 0; i < phrase.size(); ++i) {
    std::optional<Term> argument = ground(phrase[i]);
    if (!argument) return nullptr;
    name.arguments.push_back(std::move(*argument));
  }
  const Constants::Definition* constant = file_.constants.find(name);
  if (constant == nullptr) constant = file_.constants.find(*phrase.term);
  if (constant != nullptr && !sound_constants_.contains(constant)) {
    file_.constants.expand(constant->name);  // It throws for a cycle.
    sound_constants_.insert(constant);
  }
  return constant;
}

Phrase Names::resolve(Phrase phrase) {
  const Span use = phrase->span;
  for (std::size_t step = 0; phrase.variable == none; ++step) {
    if (step > limits::expression_depth) throw Error(use, "this stands for itself");
    if (phrase->is_wildcard()) refuse_wildcards(*phrase.term);
    const Frame* frame = phrase->is(":", 2)  ? find_annotated(phrase)
                         : phrase->is_name() ? find(phrase->name, phrase.frame)
                                             : nullptr;
    if (frame != nullptr && frame->meaning.variable != none) {
      return {phrase.term, frame, frame->meaning.variable};
    }
    if (frame != nullptr) {
      phrase = frame->meaning;
    } else if (const Constants::Definition* constant = find_constant(phrase)) {
      phrase.term = &constant->value;
    } else {
      break;
    }
  }
  return phrase;
}

std::optional<Term> Names::ground(Phrase phrase, std::size_t depth) {
  if (depth == 0) grounded_ = 0;
  if (depth > limits::term_depth || ++grounded_ > limits::expression_size) {
    throw Error(phrase->span, "with its constants and arguments, this term is too large");
  }
  phrase = resolve(phrase);
  if (phrase.variable != none) return std::nullopt;
  Term result{phrase->name, {}, phrase->span, phrase->shape, phrase->number};
  for (std::size_t i = 0; i < phrase.size(); ++i) {
    std::optional<Term> part = ground(phrase[i], depth + 1);
    if (!part) return std::nullopt;
    result.arguments.push_back(std::move(*part));
  }
  return result;
}

std::string Names::sort_name(Phrase sort) {
  // A variable may have the name of its sort, as in `agent:agent`.
  if (sort->is_name()) sort.frame = nullptr;
  const std::optional<Term> name = ground(sort);
  if (!name) return sort->name + "(...)";
  if (name->is("TIME_INTERVAL", 0)) return "interval";
  if (const auto infinite = infinite_sort(*name)) {
    return *infinite == Sorts::integers ? "integer" : "real";
  }
  return name->is_name() ? name->name : text_of(*name);
}

bool Names::is_declaration(const Term& term) { return declaration_in(term).has_value(); }

Declared Names::declared_in(const Term& term) {
  if (const std::optional<Declared> declared = declaration_in(term)) return *declared;
  refuse_wildcards(term);
  throw Error(term.span, fmt::format("`{}` declares no variable", text_of(term)),
              "write `x:Sort`, `x:Sort < High` or `Low < x:Sort < High`");
}

const Frame* Names::declare(Phrase annotated, VariableId variable) {
  return &frames_.emplace_back(Frame{annotated.frame, nullptr, annotated[0].term,
                                     sort_name(annotated[1]), Phrase{.variable = variable}});
}

bool Names::is_selected(const FmFile::Denotation& definition, Phrase reference) {
  if (definition.head.arguments.size() != reference.size()) return false;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const Term& parameter = definition.head[i];
    if (is_annotated(parameter)) continue;
    refuse_wildcards(parameter);
    const std::optional<Term> argument = ground(reference[i]);
    if (!argument) {
      throw Error(Diagnostic{reference[i]->span,
                             fmt::format("this argument selects a definition of `{}`, so it cannot "
                                         "hold a variable",
                                         reference->name),
                             {},
                             {{parameter.span, "one definition has this constant there"}}});
    }
    if (argument != ground({&parameter})) return false;
  }
  return true;
}

const FmFile::Denotation& Names::select(Phrase reference) {
  if (!is_defined(*reference.term)) {
    std::vector<std::string> known{"and",    "or",     "not",   "implies",
                                   "forall", "exists", "holds", "true"};
    for (const auto& entry : file_.by_name) known.push_back(entry.first);
    std::erase(known, reference->name);
    throw Error(
        reference->span,
        fmt::format("`{}` is no formula, and no property has that name",
                    signature(*reference.term)),
        reference->is("iff") ? "write it as two implications" : suggest(reference->name, known));
  }
  const std::vector<std::size_t>& candidates = file_.by_name.at(reference->name);
  const FmFile::Denotation* chosen = nullptr;
  for (const std::size_t place : candidates) {
    const FmFile::Denotation& definition = file_.definitions[place];
    const bool is_unread = !definition.errors.empty();
    if (is_unread && definition.has_parameters == (reference.size() > 0)) {
      throw Error(definition.errors);
    }
    if (is_unread || !is_selected(definition, reference)) continue;
    if (chosen != nullptr && (chosen->head != definition.head || chosen->body != definition.body)) {
      throw Error(Diagnostic{definition.head.span,
                             fmt::format("`{}` is defined twice", text_of(*reference.term)),
                             {},
                             {{chosen->head.span, "this is the other definition"}}});
    }
    chosen = &definition;
  }
  if (chosen != nullptr) return *chosen;
  throw Error(Diagnostic{reference->span,
                         fmt::format("no definition of `{}` fits these arguments", reference->name),
                         {},
                         {{file_.definitions[candidates.front()].head.span, "this is one"}}});
}

Phrase Names::call(Phrase reference) {
  const FmFile::Denotation& definition = select(reference);
  for (const Frame* frame = reference.frame; frame != nullptr; frame = frame->outer) {
    if (frame->definition == &definition) refuse_recursion(reference, definition);
  }
  if (definition.body.is("external", 1)) {
    throw Error(definition.body.span,
                fmt::format("`{}` is decided by Prolog code outside this file, which is not "
                            "supported",
                            reference->name));
  }
  const Frame* frame = &frames_.emplace_back(Frame{reference.frame, &definition});
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const Term& parameter = definition.head[i];
    if (!is_annotated(parameter)) continue;
    const std::string sort = sort_name({&parameter[1], frame});
    const Phrase argument = resolve(reference[i]);
    if (argument.variable != none && argument.frame->sort != sort) {
      throw Error(
          Diagnostic{reference[i]->span,
                     fmt::format("this variable has the sort `{}`, but `{}` takes `{}` here",
                                 argument.frame->sort, reference->name, sort),
                     {},
                     {{parameter.span, "this is the parameter"}}});
    }
    frame = &frames_.emplace_back(Frame{frame, nullptr, &parameter[0], sort, argument});
  }
  return {&definition.body, frame};
}

}  // namespace ensue::legacy
