#include "resolve/patterns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "resolve/constants.hpp"
#include "resolve/draft.hpp"
#include "resolve/load.hpp"
#include "syntax/parser.hpp"

namespace ensue {
namespace resolve {
namespace {

class PatternReader {
  using Shape = Pattern::Shape;

 public:
  /// `special` may give its own reading of any part.
  using Special = std::function<std::optional<Pattern>(const Node&)>;

  explicit PatternReader(const Model& model, Special special = {})
      : model_(model), special_(std::move(special)) {}

  Pattern atom(const Node& node) const {
    if (node.is(Tag::variable) && node.text == "_") return {};
    if (!node.is_named() && !node.is(Tag::disjunction)) throw malformed(node);
    Pattern pattern = compound(node);
    if (pattern.arguments.empty()) pattern.shape = Shape::functor;
    const State* namesake = nullptr;
    // An old model can have several states of one name.
    for (const State& state : model_.states) {
      if (state.name != pattern.functor || state.role == State::Role::memory) continue;
      namesake = &state;
      if (pattern.shape == Shape::functor) return pattern;
      if (state.type != Type::truth && node.size() == state.arguments.size() + 1 &&
          pattern.arguments.back().shape == Shape::wildcard) {
        pattern.arguments.pop_back();
      }
      if (pattern.arguments.size() != state.arguments.size()) continue;
      check_constants(pattern, state, node);
      return pattern;
    }
    const std::string name = model_.terms.spelling(pattern.functor);
    if (namesake != nullptr) {
      throw Error(
          node.span,
          fmt::format("`{}` takes {}, but here it has {}", name,
                      arguments_text(namesake->arguments.size()), node.size()),
          fmt::format("a pattern leaves out the value; `{}` alone matches all its atoms", name));
    }
    std::vector<std::string> names;
    for (const State& state : model_.states) {
      if (state.role != State::Role::memory) names.push_back(model_.terms.spelling(state.name));
    }
    throw Error(node.span, fmt::format("there is no state `{}`", name), suggest(name, names));
  }

 private:
  static Error malformed(const Node& node) {
    return {node.span, "a pattern is made of names, numbers and `_`", "write it like `level(_)`"};
  }

  Pattern compound(const Node& node) const {
    const bool is_bar = node.is(Tag::disjunction);
    Pattern pattern{Shape::compound, model_.terms.symbol(is_bar ? "|" : node.text)};
    for (const Node& child : node.children) pattern.arguments.push_back(part(child));
    // `a|b|c` is `a|(b|c)`.
    for (std::vector<Pattern>& parts = pattern.arguments; is_bar && parts.size() > 2;
         parts.pop_back()) {
      Pattern& left = parts[parts.size() - 2];
      left = {Shape::compound, pattern.functor, {std::move(left), std::move(parts.back())}};
    }
    return pattern;
  }

  Pattern part(const Node& node) const {
    if (node.is(Tag::variable) && node.text == "_") return {};
    if (auto own = special_ ? special_(node) : std::nullopt) return *own;
    if (node.is_named() || node.is(Tag::string) || node.is(Tag::disjunction)) return compound(node);
    const bool is_negative = node.is(Tag::negate);
    const Node& number = is_negative ? node[0] : node;
    if (!number.is(Tag::number)) throw malformed(node);
    return {.shape = Shape::constant, .constant = canonical(number_value(number, is_negative))};
  }

  /// The one term that a pattern matches, or unknown.
  Value ground(const Pattern& pattern) const {
    if (pattern.shape != Shape::compound) return pattern.constant;
    std::vector<Value> values;
    for (const Pattern& argument : pattern.arguments) {
      values.push_back(ground(argument));
      if (!values.back().is_definite()) return {};
    }
    return model_.terms.make(pattern.functor, values);
  }

  void check_constants(const Pattern& pattern, const State& state, const Node& node) const {
    for (std::size_t i = 0; i < state.arguments.size(); ++i) {
      const Pattern& argument = pattern.arguments[i];
      const SortId sort = state.arguments[i];
      const Value value = ground(argument);
      if (value.is_definite() && !model_.sorts.contains(sort, value, model_.terms)) {
        throw Error(outside_sort(model_, value, sort, node[i].span));
      }
      if (value.is_definite() || argument.shape != Shape::compound ||
          !model_.sorts[sort].is_finite())
        continue;
      const auto matches = [&](Value element) {
        return element.is(Kind::term) &&
               argument.matches(model_.terms, model_.terms.functor(element),
                                model_.terms.arguments(element));
      };
      if (std::ranges::none_of(model_.sorts[sort].elements, matches)) {
        throw Error(node[i].span,
                    fmt::format("nothing in the sort `{}` matches this", model_.sorts[sort].name),
                    suggest(node[i].text, functors_in(model_, sort)));
      }
    }
  }

  const Model& model_;
  Special special_;
};

}  // namespace

Pattern shown_pattern(Context& context, const Node& node) {
  if (Declaration* declared = context.find(node.text)) {
    context.need(*declared);
  } else if (context.program.excuses(node.text)) {
    throw AlreadyReported();
  }
  const auto special = [&](const Node& part) -> std::optional<Pattern> {
    if (Draft(context).is_variable(part)) {
      return Pattern{.label = context.model.terms.symbol(part.text)};
    }
    const bool is_value =
        part.is_named() ? context.declares(part.text, Tag::parameter) && !context.is_element(part)
                        : !part.is(Tag::disjunction);
    if (!is_value) return std::nullopt;
    return Pattern{.shape = Pattern::Shape::constant,
                   .constant = canonical(constant_value(context, part))};
  };
  return PatternReader(context.model, special).atom(node);
}

}  // namespace resolve

Pattern parse_pattern(const Model& model, std::string_view text) {
  try {
    return resolve::PatternReader(model).atom(syntax::parse_expression(text));
  } catch (const Error& error) {
    const Diagnostic& cause = error.diagnostics().front();
    throw Error({}, fmt::format("in the pattern `{}`: {}", text, cause.message), cause.suggestion);
  }
}

}  // namespace ensue
