#include "legacy/scope/constants.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/scope/declarations.hpp"

namespace ensue::legacy {

class Constants::Expansion {
 public:
  Expansion(const Constants& constants, std::vector<std::string> hidden, Span whole)
      : constants_(constants), hidden_(std::move(hidden)), whole_(whole) {}

  Term expand(const Term& term, std::size_t depth) {
    if (depth > limits::expression_depth) {
      throw Error(whole_, fmt::format("with its constants, this is more than {} levels deep",
                                      limits::expression_depth));
    }
    if (!active_.empty() && ++size_ > limits::expression_size) {
      throw Error(whole_, fmt::format("with its constants, this has more than {} parts",
                                      limits::expression_size));
    }
    if (const Definition* constant = visible(term)) return replace(*constant, term.span, depth);
    if (term.arguments.empty()) return term;
    if (is_annotated(term)) {
      const Definition* constant = visible(term[0]);
      if (constant != nullptr && constant->has_sort) return replace(*constant, term.span, depth);
      return annotation(term, depth);
    }
    const std::size_t outer = hidden_.size();
    Term result{term.name, {}, term.span};
    result.arguments.reserve(term.arguments.size());
    for (const Term& argument : term.arguments) {
      const bool may_declare = result.arguments.empty() && !term.is_list();
      result.arguments.push_back(may_declare ? declare(argument, depth + 1)
                                             : expand(argument, depth + 1));
    }
    hidden_.resize(outer);
    const Definition* constant = visible(result);
    return constant != nullptr ? replace(*constant, term.span, depth) : result;
  }

 private:
  const Definition* visible(const Term& term) const {
    const Definition* constant = constants_.find(term);
    const auto is_hidden = [&](const std::string& name) { return mentions(term, name); };
    return constant == nullptr || std::ranges::any_of(hidden_, is_hidden) ? nullptr : constant;
  }

  Term annotation(const Term& term, std::size_t depth) {
    return {term.name, {term[0], expand(term[1], depth + 1)}, term.span};
  }

  // In a list of declarations, each hides its name from there on.
  Term declare(const Term& list, std::size_t depth) {
    if (visible(list) != nullptr) {
      Term value = expand(list, depth);
      return value.is_list() ? declare(value, depth) : value;
    }
    const auto declares = [](const Term& item) { return declaration_of(item).has_value(); };
    if (!list.is_list() || !std::ranges::all_of(list.arguments, declares))
      return expand(list, depth);
    Term result{list.name, {}, list.span};
    for (const Term& item : list.arguments) {
      result.arguments.push_back(
          is_annotated(item) ? annotation(item, depth)
                             : Term{item.name,
                                    {annotation(item[0], depth), expand(item[1], depth + 1)},
                                    item.span});
      hidden_.push_back(declaration_of(item)->name->name);
    }
    return result;
  }

  Term replace(const Definition& constant, Span use, std::size_t depth) {
    if (const auto first = std::ranges::find(active_, &constant); first != active_.end()) {
      refuse_cycle({first, active_.end()});
    }
    active_.push_back(&constant);
    Term value = expand(constant.value, depth + 1);
    active_.pop_back();
    value.span = use;
    return value;
  }

  // The cycle is told the same way wherever it was entered, so that it is reported once.
  [[noreturn]] static void refuse_cycle(std::vector<const Definition*> cycle) {
    const auto place = [](const Definition* constant) { return constant->name.span; };
    std::ranges::rotate(cycle, std::ranges::min_element(cycle, {}, place));
    std::string path;
    for (const Definition* constant : cycle) path += text_of(constant->name) + " -> ";
    const Term& name = cycle.front()->name;
    throw Error(name.span,
                fmt::format("the constant `{0}` is recursive: {1}{0}", text_of(name), path));
  }

  const Constants& constants_;
  std::vector<std::string> hidden_;
  Span whole_;
  std::vector<const Definition*> active_;
  std::size_t size_ = 0;
};

bool Constants::define(Definition definition) {
  functors_.insert(definition.name.name);
  std::string text = text_of(definition.name);
  return by_text_.insert({std::move(text), std::move(definition)}).second;
}

const Constants::Definition* Constants::find(const Term& name) const {
  if (name.shape != Term::Shape::compound || !functors_.contains(name.name)) return nullptr;
  const auto found = by_text_.find(text_of(name));
  return found == by_text_.end() ? nullptr : &found->second;
}

Term Constants::expand(const Term& term, std::vector<std::string> hidden) const {
  return Expansion(*this, std::move(hidden), term.span).expand(term, 0);
}

}  // namespace ensue::legacy
