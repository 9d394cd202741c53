#include "explain/question.hpp"

#include <fmt/core.h>

#include "base/spelling.hpp"
#include "explain/firings.hpp"
#include "explain/wording.hpp"
#include "table/term_text.hpp"
#include "trace/ticks.hpp"

namespace ensue::explain {
namespace {

class QuestionReader {
 public:
  QuestionReader(Past& past, const Question& question)
      : past_(past), model_(past.world().model()), terms_(model_.terms), question_(question) {}

  Lead read() {
    const Clock& clock = past_.clock();
    const Tick tick =
        question_.time ? tick_within(clock, *question_.time) : clock.start_of(clock.steps() - 1);
    read_text();
    std::vector<StateId> states = states_named();
    if (states.empty()) refuse();
    past_.focus(states, tick);
    std::optional<Goal> goal = question_.number_places ? curve_among(states, tick) : std::nullopt;
    if (!goal) goal = atom_among(states);
    fill_wildcards(*goal, tick);
    return {std::move(*goal), tick};
  }

 private:
  Value term_of(std::string_view text) const {
    const std::size_t first = std::min(text.find_first_not_of(' '), text.size());
    text = text.substr(first, text.find_last_not_of(' ') + 1 - first);
    return term_from_text(text, terms_,
                          question_.number_places ? Numbers::as_written : Numbers::canonical);
  }

  void read_text() {
    std::string_view text = question_.text;
    if (text.starts_with("not ")) {
      text.remove_prefix(4);
      wanted_ = Value::truth(false);
    } else if (const std::size_t mark = text.rfind('=');
               mark != std::string_view::npos && text.find('`', mark) == std::string_view::npos) {
      wanted_ = canonical(term_of(text.substr(mark + 1)));
      text = text.substr(0, mark);
    }
    asked_ = term_of(text);
    if (!asked_.is(Kind::term)) {
      throw Error({}, fmt::format("`{}` is neither an atom nor a property", question_.text));
    }
    for (const Value part : terms_.arguments(asked_)) {
      arguments_.push_back(terms_.has_form(part, terms_.symbol("_"), 0) ? Value() : part);
    }
  }

  // Failing a name, a description will do: the papers' `A` is "anger" to their readers.
  std::vector<StateId> states_named() const {
    std::vector<StateId> named;
    std::vector<StateId> described;
    for (StateId id = 0; id < model_.states.size(); ++id) {
      const State& state = model_.states[id];
      if (state.role == State::Role::memory) continue;
      if (state.name == terms_.functor(asked_)) named.push_back(id);
      if (state.description == terms_.spelling(terms_.functor(asked_))) described.push_back(id);
    }
    return named.empty() && described.size() == 1 ? described : named;
  }

  [[noreturn]] void refuse() const {
    const std::string& name = terms_.spelling(terms_.functor(asked_));
    const auto parameter = std::ranges::find(model_.parameters, name, &Parameter::name);
    if (parameter != model_.parameters.end()) {
      throw Error(parameter->span,
                  fmt::format("`{}` is a parameter, which is {} throughout the run", name,
                              terms_.text(canonical(parameter->value))),
                  "ask about an atom or a property");
    }
    std::vector<std::string> names;
    for (const State& state : model_.states) {
      if (state.role != State::Role::memory) names.push_back(terms_.spelling(state.name));
    }
    for (const Property& property : model_.properties) names.push_back(property.name);
    for (const Measure& measure : model_.measures) names.push_back(measure.name);
    throw Error({}, fmt::format("there is no state or property `{}`", name), suggest(name, names));
  }

  // A picture of an old model shows `price(t, 9.5)` as a point of the curve `price(t)`.
  std::optional<Goal> curve_among(const std::vector<StateId>& states, Tick tick) {
    std::optional<Goal> found;
    const Value hole = terms_.name("_");
    for (const StateId state : states) {
      const Relation& relation = past_.visit(state, tick);
      if (model_.states[state].arguments.size() == arguments_.size() &&
          std::ranges::all_of(arguments_, &Value::is_definite) &&
          relation.read(arguments_).is_true()) {
        return std::nullopt;
      }
      relation.for_each_listed([&](Values arguments, Value value) {
        if (!value.is_true()) return;
        const auto [stem, number] =
            cut_number(terms_, model_.states[state].name, arguments, *question_.number_places);
        const bool is_meant =
            without_hole(terms_, stem) == asked_ || with_hole_filled(terms_, stem, hole) == asked_;
        if (!number.is_definite() || !is_meant) return;
        if (found && !is_before(terms_, arguments, found->arguments)) return;
        found = Goal{state, {arguments.begin(), arguments.end()}, value};
      });
    }
    return found;
  }

  Goal atom_among(const std::vector<StateId>& states) {
    const auto takes = [&](std::size_t count) {
      return std::ranges::find(states, count,
                               [&](StateId id) { return model_.states[id].arguments.size(); });
    };
    Goal goal{none, arguments_, wanted_};
    if (const auto exact = takes(arguments_.size()); exact != states.end()) {
      goal.state = *exact;
    } else if (const auto curve = takes(arguments_.size() + 1);
               curve != states.end() && question_.number_places) {
      goal.state = *curve;
      goal.arguments.emplace_back();
    } else if (const auto valued = takes(arguments_.size() - 1);
               valued != states.end() && model_.states[*valued].type != Type::truth) {
      goal.state = *valued;
      goal.value = goal.arguments.back();
      goal.arguments.pop_back();
    } else {
      refuse_count(states.front());
    }
    check(goal);
    return goal;
  }

  [[noreturn]] void refuse_count(StateId id) const {
    const State& state = model_.states[id];
    const std::size_t count = model_.sorts.count(state.arguments);
    const std::vector<Value> example = count == 0 || count == SIZE_MAX
                                           ? std::vector<Value>(state.arguments.size())
                                           : model_.sorts.tuple(state.arguments, 0);
    throw Error({},
                fmt::format("`{}` takes {} argument{}, but here it has {}", model_.name_of(id),
                            example.size(), example.size() == 1 ? "" : "s", arguments_.size()),
                fmt::format("ask about one atom, such as `{}`", atom_text(model_, id, example)));
  }

  void check(Goal& goal) const {
    const State& state = model_.states[goal.state];
    const auto require = [&](Value value, SortId id) {
      if (!value.is_definite() || model_.sorts.contains(id, value, terms_)) return;
      std::vector<std::string> elements;
      for (const Value element : model_.sorts[id].elements)
        elements.push_back(terms_.text(element));
      throw Error(
          {},
          fmt::format("`{}` is not in the sort `{}`", terms_.text(value), model_.sorts[id].name),
          suggest(terms_.text(value), elements));
    };
    for (std::size_t i = 0; i < goal.arguments.size(); ++i) {
      require(goal.arguments[i], state.arguments[i]);
    }
    if (state.type != Type::truth) {
      if (goal.value.is_false()) goal.value = {};
      return require(goal.value, state.values);
    }
    goal.value = Value::truth(!wanted_.is_false() && wanted_ != Value::integer(0) &&
                              wanted_ != terms_.name("false"));
  }

  // `wet(_)` asks about the first atom that fits, if there is one.
  void fill_wildcards(Goal& goal, Tick tick) {
    if (std::ranges::all_of(goal.arguments, &Value::is_definite)) return;
    std::optional<Tuple> first;
    past_.visit(goal.state, tick).for_each_listed([&](Values arguments, Value value) {
      if (!agrees(goal.arguments, arguments) || !agrees({&goal.value, 1}, {&value, 1})) return;
      if (!first || is_before(terms_, arguments, *first)) {
        first.emplace(arguments.begin(), arguments.end());
      }
    });
    const State& state = model_.states[goal.state];
    const bool may_be_unlisted =
        state.fallback.is_definite() && agrees({&goal.value, 1}, {&state.fallback, 1});
    if (!first && (may_be_unlisted || state.role == State::Role::defined)) {
      throw Error({}, fmt::format("`{}` is not one atom", question_.text),
                  "put an argument in place of each `_`");
    }
    if (first) goal.arguments = *first;
  }

  Past& past_;
  const Model& model_;
  Terms& terms_;
  const Question& question_;
  Value asked_;
  Tuple arguments_;
  Value wanted_;
};

}  // namespace

Lead read_question(Past& past, const Question& question) {
  return QuestionReader(past, question).read();
}

}  // namespace ensue::explain
