#include "resolve/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "resolve/declarations.hpp"
#include "resolve/sort_expressions.hpp"

namespace ensue::resolve {
namespace {

using Progress = Declaration::Progress;

constexpr std::size_t errors_with_guesses = 100;

bool is_declaration(const Node& statement) {
  return statement.is(Tag::parameter) || statement.is(Tag::sort) || statement.is(Tag::state) ||
         statement.is(Tag::function) || statement.is(Tag::definition);
}

bool is_claim(const Node& statement) {
  return statement.is(Tag::property) || statement.is(Tag::refuted) || statement.is(Tag::measure);
}

}  // namespace

Context::Context(Sources& files, const Program& read, Model& built)
    : sources(files),
      program(read),
      model(built),
      sorts(built),
      evaluator(built),
      errors(read.errors) {
  for (const Statement& statement : program.statements) {
    if (is_declaration(statement.node)) {
      attempt(statement.node.span, [&] { declare(statement.node); });
    } else if (is_claim(statement.node)) {
      declare_claim(statement.node);
    }
  }
  declare_elements(*this);
}

void Context::declare(const Node& statement) {
  const Node& name = statement[0];
  if (name.text == "time" || name.text == "true" || name.text == "false" || name.text == "_" ||
      (name.text == "dt" && !statement.is(Tag::parameter))) {
    throw Error(name.span, fmt::format("`{}` has a meaning of its own", name.text),
                "choose another name");
  }
  if (Declaration* earlier = find(name.text)) {
    if (statement.is(Tag::definition) && earlier->tag == Tag::definition) {
      earlier->statements.push_back(&statement);
      return;
    }
    earlier->progress = Progress::broken;
    const bool are_parameters = statement.is(Tag::parameter) && earlier->tag == Tag::parameter;
    const bool defines_state = earlier->is_state() && earlier->tag != statement.tag &&
                               (statement.is(Tag::state) || statement.is(Tag::definition));
    throw Error(Diagnostic{name.span,
                           fmt::format("`{}` is declared twice", name.text),
                           are_parameters
                               ? fmt::format("to change its value, write `set {} = ...`", name.text)
                           : defines_state ? "a definition needs no `state` statement"
                                           : "",
                           {{earlier->statement()[0].span, "it is also declared here"}}});
  }
  Declaration& made =
      declarations.emplace_back(Declaration{statement.tag, name.text, {&statement}});
  by_name_[name.text] = &made;
  if (made.tag == Tag::parameter) {
    made.id = static_cast<std::uint32_t>(model.parameters.size());
    model.parameters.push_back(
        {.name = name.text, .description = statement[1].text, .span = name.span});
    parameters.emplace_back();
  } else if (made.is_state()) {
    const bool is_defined = made.tag == Tag::definition;
    made.id = static_cast<std::uint32_t>(model.states.size());
    model.states.push_back({.name = model.terms.symbol(name.text),
                            .role = is_defined ? State::Role::defined : State::Role::declared,
                            .type = Type::any,
                            .description = statement[statement[1].is_given() ? 1 : 3].text,
                            .span = name.span});
    untyped.push_back(is_defined);
  }
}

void Context::declare_claim(const Node& statement) {
  const Node& name = statement[0];
  Declaration& made = claims.emplace_back(Declaration{statement.tag, name.text, {&statement}});
  if (const auto [entry, is_new] = claims_by_name_.try_emplace(name.text, &made); !is_new) {
    errors.push_back({name.span,
                      fmt::format("there are two properties or measures named `{}`", name.text),
                      "",
                      {{entry->second->statement()[0].span, "the other is here"}}});
  }
}

Declaration& Context::declare_borrowed(Tag tag, const Declaration& lent) {
  Declaration& made = declarations.emplace_back(
      Declaration{tag, lent.name, lent.statements, none, Progress::broken, true});
  return *(by_name_[lent.name] = &made);
}

Declaration* Context::find_claim(const std::string& name) {
  const auto found = claims_by_name_.find(name);
  return found == claims_by_name_.end() ? nullptr : found->second;
}

Declaration* Context::find(const std::string& name) {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

bool Context::declares(const std::string& name, Tag tag) {
  const Declaration* found = find(name);
  return found != nullptr && found->tag == tag;
}

const Declaration& Context::need(Declaration& declaration, Span needed_at) {
  if (declaration.progress == Progress::started) throw cycle_through(declaration, needed_at);
  if (declaration.progress == Progress::waiting) {
    const Descent descent(*this, needed_at);
    declaration.progress = Progress::started;
    started_.push_back(&declaration);
    const Span span = declaration.statements.empty() ? needed_at : declaration.statement().span;
    const bool is_sound = attempt(span, [&] { work_out(*this, declaration); });
    started_.pop_back();
    declaration.progress = is_sound ? Progress::done : Progress::broken;
  }
  if (declaration.progress == Progress::broken) throw AlreadyReported();
  return declaration;
}

Error Context::cycle_through(const Declaration& declaration, Span span) const {
  std::string cycle;
  for (auto link = std::ranges::find(started_, &declaration); link != started_.end(); ++link) {
    cycle += (*link)->name + " -> ";
  }
  return {span, fmt::format("`{0}` depends on itself: {1}{0}", declaration.name, cycle),
          declaration.tag == Tag::function
              ? "a function cannot be recursive; use an aggregate, or a definition with `prev`"
              : ""};
}

void Context::collect_mentions(const Node& node, std::vector<Declaration*>& mentioned) {
  if (Declaration* found = node.is_named() ? find(node.text) : nullptr) mentioned.push_back(found);
  for (const Node& child : node.children) collect_mentions(child, mentioned);
}

std::vector<Declaration*> Context::in_dependency_order() {
  struct Visit {
    Declaration* declaration;
    std::vector<Declaration*> mentioned = {};
  };
  std::vector<Declaration*> order;
  std::unordered_set<const Declaration*> seen;
  std::vector<Visit> path;
  const auto enter = [&](Declaration* next) {
    if (!seen.insert(next).second) return;
    auto& mentioned = path.emplace_back(Visit{next}).mentioned;
    for (const Node* statement : next->statements) collect_mentions(*statement, mentioned);
    if (next->tag == Tag::parameter && parameters[next->id].set != nullptr) {
      collect_mentions(*parameters[next->id].set, mentioned);
    }
  };
  for (Declaration& root : declarations) {
    for (enter(&root); !path.empty();) {
      std::vector<Declaration*>& mentioned = path.back().mentioned;
      if (mentioned.empty()) {
        order.push_back(path.back().declaration);
        path.pop_back();
      } else {
        Declaration* const next = mentioned.back();
        mentioned.pop_back();
        enter(next);
      }
    }
  }
  return order;
}

const std::set<std::size_t>* Context::element_arities(const std::string& name) const {
  const auto found = elements_.find(name);
  return found == elements_.end() ? nullptr : &found->second;
}

bool Context::is_element(const Node& term) const {
  const auto* arities = element_arities(term.text);
  if (arities != nullptr && arities->contains(term.size())) return true;
  const auto is_lower_case = [](char c) { return c >= 'a' && c <= 'z'; };
  if (loaded_sorts_.empty() || term.size() > 0 ||
      (term.is(Tag::variable) &&
       (std::ranges::none_of(term.text, is_lower_case) || by_name_.contains(term.text)))) {
    return false;
  }
  const Value name = model.terms.name(term.text);
  return std::ranges::any_of(loaded_sorts_,
                             [&](SortId sort) { return model.sorts[sort].position(name) != none; });
}

// Names are looked up in the sort itself, since there may be millions.
void Context::declare_loaded_elements(SortId sort) {
  loaded_sorts_.push_back(sort);
  const Terms& terms = model.terms;
  for (const Value element : model.sorts[sort].elements) {
    if (!element.is(Kind::term) || terms.arguments(element).empty()) continue;
    declare_element(terms.spelling(terms.functor(element)), terms.arguments(element).size());
  }
}

void Context::borrow_elements(const Context& lender) {
  for (const auto& [name, arities] : lender.elements_) {
    elements_[name].insert(arities.begin(), arities.end());
  }
}

const Node* Context::outermost(const std::vector<const Statement*>& rivals, std::string_view what) {
  if (rivals.empty()) return nullptr;
  const Statement* winner = std::ranges::min(rivals, {}, &Statement::depth);
  for (const Statement* rival : rivals) {
    if (rival == winner || rival->depth != winner->depth) continue;
    errors.push_back(
        {rival->node.span,
         fmt::format("{} is given twice, and neither is further out", what),
         winner->depth == 0 ? "remove one" : "settle it in the file that includes them",
         {{winner->node.span, "it is also given here"}}});
  }
  return &winner->node;
}

bool Context::attempt(Span span, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    report(error, span);
    return false;
  } catch (const AlreadyReported&) {
    return false;
  }
}

void Context::report(const Error& error, Span span) {
  for (Diagnostic diagnostic : error.diagnostics()) {
    if (diagnostic.span.file == no_file) diagnostic.span = span;
    errors.push_back(std::move(diagnostic));
  }
}

void Context::unknown(const Node& name, std::string message, std::string suggestion) const {
  if (program.excuses(name.text) || lacks_a_run) throw AlreadyReported();
  throw Error(name.name_span(), std::move(message), std::move(suggestion));
}

std::string Context::guess(const std::string& name, std::initializer_list<Tag> tags,
                           std::vector<std::string> others) const {
  if (errors.size() > errors_with_guesses) return {};
  for (const auto* list : {&declarations, &claims}) {
    for (const Declaration& declaration : *list) {
      if (std::ranges::count(tags, declaration.tag) > 0) others.push_back(declaration.name);
    }
  }
  return suggest(name, others);
}

std::string Context::guess_element(const std::string& name) const {
  if (errors.size() > errors_with_guesses) return {};
  std::vector<std::string> names;
  names.reserve(elements_.size());
  for (const auto& element : elements_) names.push_back(element.first);
  return suggest(name, names);
}

Context::Descent::Descent(Context& context, Span span) : depth_(context.depth_) {
  // The slack lets an expression at the limit stand in a declaration that is needed by another.
  if (depth_ >= limits::expression_depth + limits::nesting) throw TooDeep(span);
  ++depth_;
}

Context::Scratch::Scratch(Model& model)
    : model_(model),
      exprs_(model.exprs.size()),
      variables_(model.variables.size()),
      states_(model.states.size()),
      definitions_(model.definitions.size()) {}

Context::Scratch::~Scratch() {
  model_.exprs.resize(exprs_);
  model_.variables.resize(variables_);
  model_.states.resize(states_);
  model_.definitions.resize(definitions_);
}

TooDeep::TooDeep(Span span)
    : Error(span,
            fmt::format("with all that it uses, this has more than the limit of {} levels",
                        limits::expression_depth),
            "split it into definitions") {}

std::string arguments_text(std::size_t count) {
  if (count == 0) return "no arguments";
  return fmt::format("{} argument{}", count, count == 1 ? "" : "s");
}

}  // namespace ensue::resolve
