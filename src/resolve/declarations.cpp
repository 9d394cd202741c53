#include "resolve/declarations.hpp"

#include <fmt/core.h>

#include "resolve/claims.hpp"
#include "resolve/constants.hpp"
#include "resolve/definitions.hpp"
#include "resolve/draft.hpp"
#include "resolve/sort_expressions.hpp"
#include "resolve/typing.hpp"
#include "syntax/parser.hpp"

namespace ensue::resolve {
namespace {

std::string kind_of_value(Value value) {
  if (value.is(Kind::truth)) return "true or false";
  return value.is_number() ? "a number" : "a name";
}

// Reads an expression that is in no file. Its errors go to the `with` that gave it, or else they
// name the option.
void with_option(Context& context, const std::string& option, Span place, const std::string& text,
                 const std::function<void(const Node&)>& use) {
  const std::size_t first = context.errors.size();
  if (context.attempt(place, [&] { use(syntax::parse_expression(text)); })) return;
  for (Diagnostic& error : std::span(context.errors).subspan(first)) {
    if (error.span.file != no_file) continue;
    error.span = place;
    if (place.file == no_file) error.message = option + ": " + error.message;
  }
  throw AlreadyReported();
}

class ParameterReader {
 public:
  ParameterReader(Context& context, const Declaration& declaration)
      : context_(context),
        statement_(declaration.statement()),
        source_(context.parameters[declaration.id]),
        parameter_(context.model.parameters[declaration.id]) {}

  void read() {
    if (statement_[2].is_given()) source_.sort = resolve_sort(context_, statement_[2]);
    read_bounds(statement_[4]);
    // The declared value is read even if it is overridden: it says what kind of value is wanted.
    const bool is_overridden = source_.set != nullptr || source_.typed != nullptr;
    if (is_overridden && source_.sort != none) {
      parameter_.value = constant_value(context_, statement_[3], source_.sort);
    } else {
      assign(statement_[3]);
    }
    if (source_.set != nullptr) assign((*source_.set)[1]);
    if (source_.typed != nullptr) return assign_typed(*source_.typed);
    check_bounds(source_.set != nullptr ? (*source_.set)[1].span : statement_[3].span);
  }

 private:
  void read_bounds(const Node& bounds) {
    if (!bounds.is_given()) return;
    if (bounds.size() != 2) throw Error(bounds.span, "`within` takes two bounds, as in `[0, 1]`");
    parameter_.lowest = constant_in(context_, bounds[0], Sorts::numbers);
    parameter_.highest = constant_in(context_, bounds[1], Sorts::numbers);
    if (parameter_.lowest.as_real() > parameter_.highest.as_real()) {
      throw Error(bounds.span, "the lower bound is above the upper one");
    }
  }

  void assign(const Node& node) {
    if (source_.sort != none) {
      parameter_.value =
          typed(constant_in(context_, node, source_.sort), context_.model.sorts[source_.sort].type);
      return;
    }
    const Value earlier = parameter_.value;
    const Value value = constant_value(context_, node);
    if (earlier.is_definite() && kind_of_value(earlier) != kind_of_value(value)) {
      throw Error(node.span, fmt::format("`{}` is {}, but this is {}", parameter_.name,
                                         kind_of_value(earlier), kind_of_value(value)));
    }
    // A real stays a real, and an integer stays one as long as the new value is whole.
    parameter_.value = earlier.is(Kind::integer) ? canonical(value)
                       : earlier.is(Kind::real)  ? typed(value, Type::real)
                                                 : value;
  }

  void assign_typed(const Overrides::Assignment& assignment) {
    const std::string& text = assignment.value;
    // A shell takes the quotes off a file name.
    const bool is_text = statement_[3].is(Tag::string) && !text.starts_with('"');
    with_option(context_, fmt::format("--set {}={}", parameter_.name, text), assignment.span,
                is_text ? '"' + text + '"' : text, [&](const Node& node) {
                  refuse_stranger(node);
                  assign(node);
                  check_bounds({});
                });
  }

  // Whoever types a word in place of an element means an element, and no variable or state.
  void refuse_stranger(const Node& node) {
    const Model& model = context_.model;
    if (!parameter_.value.is(Kind::term) || !(node.is(Tag::name) || node.is(Tag::variable)) ||
        context_.is_element(node) || context_.declares(node.text, Tag::parameter) ||
        context_.declares(node.text, Tag::function)) {
      return;
    }
    const bool has_sort = source_.sort != none;
    if (!has_sort && context_.has_open_terms) return;
    const SortId sort = has_sort ? source_.sort : context_.sorts.home(parameter_.value);
    const Value word = model.terms.name(node.text);
    if (!model.sorts.contains(sort, word, model.terms)) {
      throw Error(outside_sort(model, word, sort, {}));
    }
  }

  void check_bounds(Span span) const {
    const Value value = parameter_.value;
    if (!parameter_.lowest.is_definite() ||
        (value.is_number() && parameter_.lowest.as_real() <= value.as_real() &&
         value.as_real() <= parameter_.highest.as_real())) {
      return;
    }
    Diagnostic error{span,
                     fmt::format("`{}` must be within [{}, {}], but is {}", parameter_.name,
                                 number_text(parameter_.lowest), number_text(parameter_.highest),
                                 context_.model.terms.text(canonical(value)))};
    if (span != statement_[3].span) error.notes = {{statement_[4].span, "the bounds are set here"}};
    throw Error(error);
  }

  Context& context_;
  const Node& statement_;
  ParameterSource& source_;
  Parameter& parameter_;
};

void apply_option(Context& context, State& state, const Node& option) {
  const bool is_valued = state.type != Type::truth;
  if (option.is(Tag::persistent)) {
    state.persistent = true;
  } else if (option.is(Tag::open)) {
    if (is_valued) {
      throw Error(option.span, "only a true-or-false state can be `open`",
                  "a state with values has none until it is given one, unless it has a default");
    }
    state.fallback = {};
  } else {
    if (!is_valued) {
      throw Error(option.span, "a true-or-false state takes no default",
                  "it is false unless made true; for values, name their sort: `: real default 0`");
    }
    if (state.fallback.is_definite()) throw Error(option.span, "this is a second default");
    state.fallback = canonical(typed(constant_in(context, option[0], state.values), state.type));
  }
}

void read_state(Context& context, const Declaration& declaration) {
  const Node& statement = declaration.statement();
  State state = context.model.states[declaration.id];
  bool is_sound = true;
  for (const Node& argument : statement[2].children) {
    is_sound &= context.attempt(argument.span, [&] {
      state.arguments.push_back(
          resolve_sort(context, argument.is(Tag::labelled) ? argument[1] : argument));
    });
  }
  if (statement[4].is_given()) {
    state.values = resolve_sort(context, statement[4]);
    state.type = context.model.sorts[state.values].type;
  } else {
    state.type = Type::truth;
    state.fallback = Value::truth(false);
  }
  for (const Node& option : statement[5].children) apply_option(context, state, option);
  if (!is_sound) throw AlreadyReported();
  context.model.states[declaration.id] = std::move(state);
}

void check_function(Context& context, const Node& statement) {
  const Context::Scratch scratch(context.model);
  Draft draft(context);
  const DraftId body = draft.function_body(statement);
  Typing(draft.finish()).emit(body);
}

void read_step(Context& context, const Declaration& step) {
  if (step.statements.empty() || !step.statement()[2].is_given()) return;
  const Node& node = step.statement()[2];
  context.model.step = constant_time(context, node);
  if (context.model.step <= 0) throw Error(node.span, "the step must be more than 0");
}

void read_time_line(Context& context, const Overrides& overrides) {
  Model& model = context.model;
  Span end_span;
  if (!context.step.statements.empty()) {
    const Node& time = context.step.statement();
    end_span = time[1].is_given() ? time[1].span : time.span;
    model.time_span = time.span;
    if (time[0].is_given()) model.start = constant_time(context, time[0]);
    if (time[1].is_given()) model.end = constant_time(context, time[1]);
  }
  if (overrides.end) {
    with_option(context, "--end " + *overrides.end, {}, *overrides.end, [&](const Node& node) {
      model.end = constant_time(context, node);
      check_time_line(model, {});
    });
  }
  check_time_line(model, end_span);
}

// `param dt = 0.1` with `time step dt` is natural, but the two must never part. In backquotes it is
// a name like any other.
void check_step(Context& context) {
  context.need(context.step);
  if (!context.declares("dt", Tag::parameter)) return;
  const Node& name = context.find("dt")->statement()[0];
  if (!name.backquoted && constant_time(context, name) != context.model.step) {
    throw Error(name.span, fmt::format("`dt` is the step, which is {}", context.model.step.text()),
                "write `step dt` in the `time` statement, or put the name in backquotes here");
  }
}

// Tells each parameter which `set` or `--set` gives its value, before any is needed.
void assign_parameters(Context& context, const Overrides& overrides) {
  const auto unknown = [&](const std::string& name) {
    std::string advice = context.guess(name, {Tag::parameter});
    if (advice.empty() && name == "dt") advice = "make the step a parameter: `time step h`";
    return std::pair(fmt::format("there is no parameter `{}`", name), advice);
  };
  std::map<std::string, std::vector<const Statement*>> sets;
  for (const Statement& statement : context.program.statements) {
    if (!statement.node.is(Tag::set)) continue;
    const Node& name = statement.node[0];
    if (context.declares(name.text, Tag::parameter)) {
      sets[name.text].push_back(&statement);
    } else if (!context.program.excuses(name.text)) {
      const auto [message, advice] = unknown(name.text);
      context.errors.push_back({name.span, message, advice});
    }
  }
  for (const auto& [name, rivals] : sets) {
    context.parameters[context.find(name)->id].set =
        context.outermost(rivals, fmt::format("`set {}`", name));
  }
  for (const Overrides::Assignment& assignment : overrides.parameters) {
    const auto& [name, value, span] = assignment;
    if (context.declares(name, Tag::parameter)) {
      context.parameters[context.find(name)->id].typed = &assignment;
    } else if (!context.program.excuses(name)) {
      const auto [message, advice] = unknown(name);
      const std::string option =
          span.file == no_file ? fmt::format("--set {}={}: ", name, value) : "";
      context.errors.push_back({span, option + message, advice});
    }
  }
}

// Sorts from files come first, because they bring names. Other sorts come before definitions,
// whose cases look among all of them for their own. Functions wait until they are needed, as they
// may use what only properties know.
int stage_of(const Declaration& declaration) {
  if (declaration.tag == Tag::sort) return declaration.statement()[1].is(Tag::table) ? 0 : 1;
  if (declaration.tag == Tag::parameter) return 1;
  return declaration.tag == Tag::function ? 3 : 2;
}

}  // namespace

std::vector<Declaration*> resolve_declarations(Context& context, const Overrides& overrides) {
  assign_parameters(context, overrides);
  if (const Node* time = context.outermost(context.program.all(Tag::time), "`time`")) {
    context.step.statements = {time};
  }
  std::vector<Declaration*> order = context.in_dependency_order();
  for (const int stage : {0, 1, 2}) {
    for (Declaration* next : order) {
      if (stage_of(*next) == stage) context.attempt({}, [&] { context.need(*next); });
    }
  }
  context.attempt({}, [&] { check_step(context); });
  context.attempt({}, [&] { read_time_line(context, overrides); });
  add_definitions(context, order);
  return order;
}

void check_time_line(const Model& model, Span end) {
  if (model.end > model.start) return;
  throw Error(end, fmt::format("the run must end after it starts, but goes from {} to {}",
                               model.start.text(), model.end.text()));
}

void work_out(Context& context, Declaration& declaration) {
  switch (declaration.tag) {
    case Tag::parameter: return ParameterReader(context, declaration).read();
    case Tag::state: return read_state(context, declaration);
    case Tag::definition: return read_argument_sorts(context, declaration);
    case Tag::function: return check_function(context, declaration.statement());
    case Tag::property:
    case Tag::refuted:
    case Tag::measure: return read_claim(context, declaration);
    case Tag::time: return read_step(context, declaration);
    default:
      declaration.id = resolve_sort(context, declaration.statement()[1], declaration.name);
      context.sorts.note_declared(declaration.id);
  }
}

}  // namespace ensue::resolve
