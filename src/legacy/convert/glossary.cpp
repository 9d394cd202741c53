#include "legacy/convert/glossary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "legacy/convert/notation.hpp"
#include "legacy/prolog/reader.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/scope/solutions.hpp"

namespace ensue::legacy::convert {
namespace {

void add_names(const Term& term, std::set<std::string>& names) {
  if (is_annotated(term) || term.shape != Term::Shape::compound) return;
  names.insert(term.name);
  for (const Term& part : term.arguments) add_names(part, names);
}

// Whether each variable of a template stands alone for an argument, so that its sort can instead.
bool is_plain_template(const Term& element) {
  const std::vector<Declaration> variables = template_variables(element);
  std::size_t uses = 0;
  const Term* computed = find_within(element, [&](const Term& part) {
    uses += std::ranges::count_if(variables, [&](const Declaration& d) { return *d.name == part; });
    return is_evaluated(part) && find_within(part, is_annotated) != nullptr;
  });
  return computed == nullptr && uses == variables.size();
}

}  // namespace

std::string SortSum::text() const {
  std::vector<std::string> parts = sorts_;
  std::vector<std::string> listed = ranges_;
  if (parts.empty() && members_.empty() && listed.size() == 1) return listed.front();
  listed.insert(listed.end(), members_.begin(), members_.end());
  if (!listed.empty() || parts.empty()) parts.push_back('{' + joined(listed, ", ") + '}');
  return joined(parts, " + ");
}

std::string SortSum::argument_text() const {
  return sorts_.empty() && ranges_.empty() && members_.size() == 1 ? members_.front() : text();
}

Glossary::Glossary(const Leadsto& file)
    : entries_(file.specification),
      constants_(file.constants),
      words_(scratch_, constants_, entries_.sorts, entries_.closed) {
  take_names(file.runs.front().model);
  declare_parameters();
  declare_sorts();
}

void Glossary::take_names(const Model& model) {
  for (StateId state = 0; state < model.states.size(); ++state) taken_.insert(model.name_of(state));
  for (const Expr& node : model.exprs) {
    if (node.op == Op::compound) taken_.insert(model.terms.spelling(node.ref));
    if (node.constant.is(Kind::term)) add_names(term_of(node.constant, model.terms), taken_);
  }
  for (const Term& entry : entries_.sorts) {
    add_names(head_of(entry)[1], taken_);
    for (std::size_t goal = 1; entry.is(":-") && goal < entry.arguments.size(); ++goal) {
      add_names(entry[goal][1], taken_);
    }
  }
  taken_.insert("truncate");
}

void Glossary::declare_parameters() {
  std::vector<std::pair<const Constants::Definition*, Span>> numbers;
  std::map<std::string, Span> places;
  for (const Term& entry : entries_.constants) places.try_emplace(text_of(entry[0]), entry.span);
  for (const auto& [text, constant] : constants_.definitions()) {
    const bool may_stay = constant.name.is_name() && !constant.has_sort;
    const Term value = constants_.expand(constant.name);
    const std::optional<Value> number = words_.expressions.known_number(value);
    if (may_stay && number) {
      const std::string& name = constant.name.name;
      parameters_[name] = {claim(word_from(name), taken_), {}, {}, Term::Shape::wildcard, *number};
      numbers.emplace_back(&constant, places.at(text));
    } else if (!may_stay || !constant.value.is("between", 2)) {
      written_out_.define(constant);
    }
  }
  Scope scope;
  for (const auto& [constant, span] : numbers) {
    values_.emplace_back(parameters_.at(constant->name.name).name,
                         Passage{span, arithmetic_text(resolve(expand(constant->value), scope))});
  }
}

std::vector<Passage> Glossary::declarations(const Term& step) const {
  std::vector<Passage> all = sort_declarations_;
  for (const auto& [name, value] : values_) {
    // Many old models have a `dt` that is only a factor. Without backquotes it must be the step.
    const bool poses_as_step = name == "dt" && step.name != name;
    all.push_back(
        {value.span, fmt::format("param {} = {}", poses_as_step ? "`dt`" : name, value.text)});
  }
  return all;
}

// A sort that nothing uses is kept too, unless it could not be used.
void Glossary::declare_sorts() {
  Diagnostics unusable;
  Scope scope;
  for (const Term& entry : entries_.constants) {
    if (written_out_.find(entry[0]) != nullptr || parameters_.contains(entry[0].name)) continue;
    attempt({}, unusable, [&] { sort(entry[0], scope); });
  }
  for (const Term& entry : entries_.sorts) {
    const Term& name = head_of(entry)[0];
    if (name.is_name()) attempt({}, unusable, [&] { sort(name, scope); });
  }
}

Term Glossary::expand_all(const Term& term, const Scope& scope) const {
  std::vector<std::string> hidden;
  for (const Binding& binding : scope) hidden.push_back(binding.name());
  return constants_.expand(term, std::move(hidden));
}

Term Glossary::resolve(const Term& term, Scope& scope) const {
  if (term.is_number()) return term;
  if (const Binding* binding = find_variable(term, scope)) {
    if (binding->value.is_definite()) return term_of(binding->value, scratch_.terms, term.span);
    return {scratch_.variables[binding->variable].name,
            {},
            term.span,
            Term::Shape::wildcard,
            Value::term(binding->variable)};
  }
  if (term.is_name() && parameters_.contains(term.name)) return parameters_.at(term.name);
  if (term.is_name() && constants_.find(term) != nullptr) {
    return resolve(expand_all(term, scope), scope);
  }
  Term resolved{term.name, {}, term.span};
  for (const Term& part : term.arguments) resolved.arguments.push_back(resolve(part, scope));
  return resolved;
}

std::string Glossary::range_text(const Term& between, Scope& scope) const {
  return fmt::format("{}..{}", arithmetic_text(resolve(between[0], scope)),
                     arithmetic_text(resolve(between[1], scope)));
}

SortText Glossary::sort(const Term& name, Scope& scope) {
  if (const auto infinite = infinite_sort(name)) {
    return {scratch_.sorts[*infinite].name, *infinite};
  }
  const Term expanded = expand_all(name, scope);
  const SortId id = words_.sorts.sort(expanded, scope);
  if (name.is("between", 2)) return {range_text(name, scope), id, true};

  const bool is_constant = name.is_name() && expanded.is("between", 2);
  const Term key =
      is_constant ? name : term_of(words_.expressions.value(expanded, scope), scratch_.terms);
  if (const auto known = sorts_by_name_.find(text_of(key)); known != sorts_by_name_.end()) {
    return named_sorts_[known->second];
  }
  Span span;
  const std::string definition = definition_of(key, id, span);
  const SortText named{claim(camel_case(key.is_name() ? key.name : text_of(key)), taken_), id};
  sort_declarations_.push_back({span, wrapped("sort " + named.text + " = " + definition, "  ")});
  sorts_by_name_[text_of(key)] = named_sorts_.size();
  return named_sorts_.emplace_back(named);
}

// As it was written if the language can say it that way, and otherwise element by element.
std::string Glossary::definition_of(const Term& name, SortId id, Span& span) {
  Scope scope;
  if (const Constants::Definition* constant = constants_.find(name);
      constant != nullptr && constant->value.is("between", 2)) {
    const auto is_its = [&](const Term& entry) { return entry[0] == name; };
    span = std::ranges::find_if(entries_.constants, is_its)->span;
    return range_text(expand(constant->value), scope);
  }
  std::vector<const Term*> own;
  for (const Term& entry : entries_.sorts) {
    const Term& defined = head_of(entry)[0];
    if (defined.is_wildcard() || defined.is(name.name)) own.push_back(&entry);
  }
  if (!own.empty()) span = own.front()->span;
  SortSum sum;
  const auto add = [&](const Term& element) { return add_template(element, sum); };
  if (own.size() != 1 || !name.is_name() || !own[0]->is("sortdef") || !(*own[0])[1].is_list() ||
      !std::ranges::all_of((*own[0])[1].arguments, add)) {
    add_elements(id, sum = {});
  }
  return sum.text();
}

bool Glossary::add_template(const Term& written, SortSum& sum) {
  Scope scope;
  const bool is_ground = find_within(written, is_annotated) == nullptr;
  if (!is_plain_template(written) || (written.is("SUBSORT", 1) && !is_ground)) return false;
  if (written.is("SUBSORT", 1) || is_annotated(written)) {
    sum.add(sort(expand(written.arguments.back()), scope));
  } else {
    sum.add_member(template_text(is_ground ? written : expand(written)));
  }
  return true;
}

std::string Glossary::template_text(const Term& element) {
  Scope scope;
  if (is_annotated(element)) return sort(element[1], scope).text;
  if (find_within(element, is_annotated) == nullptr) {
    return this->element(term_of(words_.expressions.value(element, scope), scratch_.terms));
  }
  std::vector<std::string> parts;
  for (const Term& part : element.arguments) {
    // In a template, unlike a plain element, constants count.
    const bool is_ground = find_within(part, is_annotated) == nullptr;
    parts.push_back(template_text(is_ground ? expand_all(part, scope) : part));
  }
  return fmt::format("{}({})", functor(element.name), joined(parts, ", "));
}

void Glossary::add_elements(SortId id, SortSum& sum) {
  const Sort& sort = scratch_.sorts[id];
  if (sort.shape == Sort::Shape::range) {
    const std::int64_t last = sort.first + static_cast<std::int64_t>(sort.size) - 1;
    sum.add({fmt::format("{}..{}", sort.first, last), id, true});
  } else if (sort.shape == Sort::Shape::form) {
    std::vector<std::string> parts;
    for (const SortId argument : sort.form.arguments) {
      SortSum inner;
      add_elements(argument, inner);
      parts.push_back(inner.argument_text());
    }
    sum.add_member(fmt::format("{}({})", functor(scratch_.terms.spelling(sort.form.functor)),
                               joined(parts, ", ")));
  } else if (sort.shape == Sort::Shape::integers || sort.shape == Sort::Shape::numbers) {
    sum.add({sort.shape == Sort::Shape::integers ? "integer" : "real", id});
  }
  for (const Value value : sort.elements) sum.add_member(element(term_of(value, scratch_.terms)));
  for (const SortId part : sort.parts) add_elements(part, sum);
}

std::string Glossary::element(const Term& ground) {
  add_names(ground, elements_);
  return term_text(ground);
}

std::string Glossary::functor(const std::string& name) {
  elements_.insert(name);
  return name == "input" ? name : name_text(name);
}

}  // namespace ensue::legacy::convert
