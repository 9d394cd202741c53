#include "resolve/sort_expressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "resolve/constants.hpp"
#include "resolve/loaded_sorts.hpp"

namespace ensue::resolve {
namespace {

SortId built_in_sort(const Node& node) {
  if (!node.is(Tag::name) || node.backquoted) return none;
  if (node.text == "integer") return Sorts::integers;
  if (node.text == "real") return Sorts::numbers;
  return node.text == "term" ? Sorts::anything : none;
}

// What something between braces stands for.
enum class Role : std::uint8_t { sort, value, term };

class Members {
 public:
  /// Of a list in braces, or of the arguments of a term in it.
  Members(Context& context, const Node& parent) : context_(context), parent_(parent) {
    lists_names_ =
        parent.is(Tag::braces) && std::ranges::any_of(parent.children, [&](const Node& member) {
          return role(member) == Role::term;
        });
  }

  // Among names, the name of a parameter is one more element; among numbers it is a number.
  Role role(const Node& member) const {
    if (is_sort(member)) return Role::sort;
    if (member.is(Tag::string) || member.backquoted) return Role::term;
    if (!member.is_named()) return Role::value;
    if (member.is(Tag::call)) {
      return context_.declares(member.text, Tag::function) ? Role::value : Role::term;
    }
    const bool is_element = parent_.is(Tag::call) ? context_.is_element(member) : lists_names_;
    return context_.declares(member.text, Tag::parameter) && !is_element ? Role::value : Role::term;
  }

 private:
  // `{real, fake}` lists two names, but `{price(real)}` takes any number.
  bool is_sort(const Node& member) const {
    if (member.is(Tag::add)) return is_sort(member[0]);
    if (member.is(Tag::range) || member.is(Tag::braces)) return true;
    if (!member.is_named() || member.is(Tag::call) || member.backquoted) return false;
    return context_.declares(member.text, Tag::sort) ||
           (parent_.is(Tag::call) && built_in_sort(member) != none);
  }

  Context& context_;
  const Node& parent_;
  bool lists_names_ = false;
};

void declare_members(Context& context, const Node& node, bool inner);

// Outer members come first, because they decide what a name means further in.
void declare_within(Context& context, const Node& node, bool inner) {
  if (built_in_sort(node) == Sorts::anything) context.has_open_terms = true;
  if (node.is(Tag::braces)) return declare_members(context, node, inner);
  for (const Node& child : node.children) declare_within(context, child, inner);
}

void declare_members(Context& context, const Node& node, bool inner) {
  const Members members(context, node);
  for (const Node& member : node.children) {
    const Role role = members.role(member);
    if (role == Role::sort) declare_within(context, member, inner);
    if (role != Role::term) continue;
    // Further in, a capital is more likely a misspelt sort than a new element.
    if (node.is(Tag::braces) || !member.is(Tag::variable)) {
      context.declare_element(member.text, member.size());
    }
    if (inner) declare_members(context, member, inner);
  }
}

class SortReader {
 public:
  SortReader(Context& context, std::string name)
      : context_(context), model_(context.model), name_(std::move(name)) {}

  SortId read(const Node& node) {
    switch (node.tag) {
      case Tag::range: return context_.sorts.range(bound(node[0]), bound(node[1]));
      case Tag::braces: return braces(node);
      case Tag::add: return sum(node);
      case Tag::name:
      case Tag::variable: return named(node);
      default:
        throw Error(node.span, "expected a sort",
                    "a sort is a name, a list such as `{a, f(S)}`, a range such as `1..n`, or a "
                    "sum of sorts");
    }
  }

 private:
  std::int64_t bound(const Node& node) {
    const auto is_sort = [&](const Node& part) {
      return part.is(Tag::braces) || context_.declares(part.text, Tag::sort);
    };
    if (node.is(Tag::add) && std::ranges::any_of(node.children, is_sort)) {
      throw Error(node.span, "a bound of a range must be a number",
                  "in a sum of sorts, put the range in brackets: `S + (1..n)`");
    }
    return whole_bound(model_, constant_value(context_, node), node.span);
  }

  SortId named(const Node& node) {
    if (context_.declares(node.text, Tag::sort)) {
      return context_.need(*context_.find(node.text), node.span).id;
    }
    if (const SortId built_in = built_in_sort(node); built_in != none) return built_in;
    std::string advice =
        context_.guess(node.text, {Tag::sort}, {"real", "integer", "term", "time", "runs"});
    if (node.text == "bool" || node.text == "boolean") {
      advice = "a state without a sort after it is true or false";
    } else if (node.text == "float" || node.text == "double" || node.text == "number") {
      advice = "did you mean `real`?";
    } else if (advice.empty()) {
      advice =
          context_.is_element(node)
              ? fmt::format("it is an element; the sort that holds only it is `{{{}}}`", node.text)
              : fmt::format("declare it, as in `sort {} = {{a, b}}`", node.text);
    }
    context_.unknown(node, fmt::format("there is no sort `{}`", node.text), advice);
  }

  SortId sum(const Node& node) {
    std::vector<SortId> parts;
    const Node* rest = &node;
    for (; rest->is(Tag::add); rest = &(*rest)[0]) parts.push_back(read((*rest)[1]));
    parts.push_back(read(*rest));
    std::ranges::reverse(parts);
    return model_.sorts.either(name_, parts);
  }

  SortId braces(const Node& node) {
    const Members members(context_, node);
    const bool lists_numbers = std::ranges::any_of(
        node.children, [](const Node& member) { return member.is(Tag::number); });
    std::vector<SortId> parts;
    std::vector<Value> run;
    for (const Node& member : node.children) {
      const Role role = members.role(member);
      if (role == Role::term && lists_numbers && !member.backquoted && member.size() == 0 &&
          context_.declares(member.text, Tag::parameter)) {
        throw Error(member.span,
                    fmt::format("`{}` could be the parameter or a new element", member.text),
                    fmt::format("write `{0} + 0` for the parameter, or put {0} in backquotes",
                                member.text));
      }
      if (const auto single = value(member, role)) {
        run.push_back(*single);
        continue;
      }
      if (!run.empty()) parts.push_back(model_.sorts.list(name_, std::exchange(run, {})));
      parts.push_back(several(member, role));
    }
    if (!run.empty() || parts.empty()) parts.push_back(model_.sorts.list(name_, run));
    return parts.size() == 1 ? parts.front() : model_.sorts.either(name_, parts);
  }

  std::optional<Value> value(const Node& member, Role role) {
    if (role == Role::sort) return std::nullopt;
    if (role == Role::value) {
      const Value result = canonical(constant_value(context_, member));
      if (result.is(Kind::truth)) throw Error(member.span, "a sort holds only numbers and terms");
      return result;
    }
    if (member.is_named() && !context_.is_element(member) &&
        (member.is(Tag::variable) || !context_.has_open_terms)) {
      std::string advice = context_.guess(member.text, {Tag::sort});
      context_.unknown(member, fmt::format("there is no sort or element `{}`", member.text),
                       advice.empty() ? context_.guess_element(member.text) : advice);
    }
    if (member.is(Tag::call)) return std::nullopt;
    return model_.terms.name(member.text);
  }

  SortId several(const Node& member, Role role) {
    if (role == Role::sort) return read(member);
    const Members arguments(context_, member);
    Form form{model_.terms.symbol(member.text), {}};
    for (const Node& argument : member.children) {
      const Role inner = arguments.role(argument);
      const auto single = value(argument, inner);
      form.arguments.push_back(
          single ? model_.sorts.list('{' + model_.terms.text(*single) + '}', {&*single, 1})
                 : several(argument, inner));
    }
    return model_.sorts.compounds(name_, form, model_.terms);
  }

  Context& context_;
  Model& model_;
  std::string name_;
};

}  // namespace

void declare_elements(Context& context) {
  for (const bool inner : {false, true}) {
    for (const Declaration& declaration : context.declarations) {
      const Node& statement = declaration.statement();
      if (statement.is(Tag::sort)) declare_within(context, statement[1], inner);
      if (statement.is(Tag::parameter) || statement.is(Tag::state)) {
        declare_within(context, statement[2], inner);
      }
      if (statement.is(Tag::state)) declare_within(context, statement[4], inner);
    }
  }
}

SortId resolve_sort(Context& context, const Node& node) {
  constexpr std::size_t longest_name = 60;
  const std::string_view text = context.sources.text(node.span);
  return SortReader(context, std::string(text.size() <= longest_name ? text : "{...}")).read(node);
}

SortId resolve_sort(Context& context, const Node& node, const std::string& name) {
  if (node.is(Tag::table)) return read_loaded_sort(context, node[0], name);
  return context.model.sorts.either(name, {SortReader(context, name).read(node)});
}

std::int64_t whole_bound(const Model& model, Value bound, Span span) {
  if (canonical(bound).is(Kind::integer)) return canonical(bound).as_integer();
  throw Error(span,
              fmt::format("a range needs whole numbers, but this is {}", model.terms.text(bound)),
              "to keep a real between bounds, compare it: `0 <= X <= 1`");
}

}  // namespace ensue::resolve
