#include "explain/reasons.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"

namespace ensue::explain {
namespace {

using SetterKind = Graph::Vertex::Kind;

constexpr std::size_t most_misses = 12;
constexpr std::size_t widest_condition = 60;

Answer::Kind kind_of(const Setter& setter) {
  if (setter.kind == SetterKind::rule) return Answer::Kind::rule;
  if (setter.kind == SetterKind::definition) return Answer::Kind::definition;
  switch (setter.setting().when) {
    case Setting::When::throughout: return Answer::Kind::fact;
    case Setting::When::initially: return Answer::Kind::initially;
    default: return Answer::Kind::input;
  }
}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

}  // namespace

std::string Reasons::title_of(const Setter& setter) const {
  const Clause& clause = *setter.clause;
  switch (kind_of(setter)) {
    case Answer::Kind::rule: {
      // A front end makes up a name for a rule that has none.
      const std::string_view written = sources_.text(clause.span);
      const bool is_named =
          written.starts_with("rule") && written.find(clause.name) != std::string_view::npos;
      return is_named ? "rule " + clause.name : "rule";
    }
    case Answer::Kind::definition: return "definition";
    case Answer::Kind::fact: return setter.setting().loaded ? "fact from a table" : "fact";
    case Answer::Kind::initially: return "initial value";
    default: return "input";
  }
}

Answer Reasons::heading(Answer::Kind kind, const Setter& setter) {
  const Clause& clause = *setter.clause;
  Answer answer{.kind = kind, .text = title_of(setter), .place = clause.span};
  if (answer.text.starts_with("rule ")) answer.name = clause.name;
  const std::string& description = setter.kind == SetterKind::definition
                                       ? model_.states[setter.effect->state].description
                                       : clause.description;
  if (!description.empty()) answer.text += fmt::format(" \"{}\"", description);
  if (setter.kind != SetterKind::setting) answer.notes.push_back(statement_of(sources_, clause));
  return answer;
}

void Reasons::note_bindings(const Clause& clause, Answer& answer, const std::string& lead_in) {
  for (const VariableId variable : clause.variables) {
    const std::string& name = model_.variables[variable].name;
    if (name == "_" || !world_[variable].is_definite()) continue;
    answer.bindings.emplace_back(name, Datum(model_.terms, world_[variable]));
  }
  const std::string bindings = bindings_text(world_, clause.variables);
  const std::string note = bindings.empty()  ? lead_in
                           : lead_in.empty() ? "with " + bindings
                                             : lead_in + ", with " + bindings;
  if (!note.empty()) answer.notes.push_back(note);
}

// Each step from the names to the result, unless it says nothing new.
void Reasons::note_formula(ExprId id, Answer& answer) {
  const Expr& node = model_[bare(model_, id)];
  if (node.op == Op::compound) {
    for (const ExprId part : node.operands) note_formula(part, answer);
    return;
  }
  if (node.op == Op::constant || node.op == Op::variable || node.type == Type::truth) return;
  const std::string names = formula_text(world_, sources_, id, Filling::names);
  const std::string values = formula_text(world_, sources_, id, Filling::values);
  const std::string result = value_text(model_.terms, world_.evaluate(id));
  const bool is_definition = answer.kind == Answer::Kind::definition;
  if (!is_definition) {
    answer.notes.push_back(names);
  } else if (names != result && without_spaces(answer.notes.front()).find(without_spaces(names)) ==
                                    std::string::npos) {
    answer.notes.push_back("= " + names);
  }
  if (values != names && values != result) answer.notes.push_back("= " + values);
  if (!is_definition) answer.notes.back() += " = " + result;
}

std::string Reasons::period_text(Tick from, Tick to) const {
  const Clock& clock = past_.clock();
  return to >= clock.end ? fmt::format("from {} on", clock.text(from))
                         : fmt::format("from {} to {}", clock.text(from), clock.text(to));
}

void Reasons::note_stretch(const Rule& rule, const Stretch& stretch, Answer& answer) const {
  const auto [from, to] = firings_.effect_of(rule, stretch);
  Answer::Timing& timing = answer.timing.emplace(Answer::Timing{past_.time(stretch.delay)});
  if (rule.timing.is_pure_delay()) return;
  if (stretch.is_start_known) {
    timing.held_from = past_.time(stretch.start);
    timing.effect_from = past_.time(from);
  }
  if (stretch.end != never) {
    timing.held_to = past_.time(stretch.end);
    timing.effect_to = past_.time(to);
  }
}

Answer Reasons::fired(Firing firing, Tick now) {
  const Setter& setter = firing.setter;
  const Clause& clause = *setter.clause;
  const Clock& clock = past_.clock();
  Stretch& stretch = firing.stretch;
  Answer answer = heading(kind_of(setter), setter);
  const bool is_timed = setter.kind == SetterKind::rule && !setter.rule().timing.is_pure_delay();
  if (is_timed) firings_.trace_back(setter.rule(), stretch);
  firings_.revisit(clause, stretch, firing.source);
  if (setter.kind == SetterKind::rule) {
    answer.time = past_.time(firing.source);
    note_stretch(setter.rule(), stretch, answer);
    note_bindings(clause, answer, is_timed ? "" : "fired at time " + answer.time->text());
  } else if (answer.kind == Answer::Kind::input && firing.input != nullptr) {
    const auto [from, to] = interval_near(*firing.input, now);
    answer.text += ' ' + period_text(std::max(from, clock.start), to);
  }
  if (setter.kind == SetterKind::setting && setter.setting().loaded) {
    const LoadedRows& rows = setter.setting().rows;
    Tuple arguments;
    const Value value = world_.outcome(*setter.effect, arguments);
    if (const auto line = rows.line_that_sets(model_.sorts, arguments, value, past_.time(now))) {
      const std::string file = std::filesystem::path(rows.path).filename();
      answer.text += fmt::format(", row {} of {}", *line, file);
    }
  }
  if (is_timed) {
    const Timing& timing = setter.rule().timing;
    const auto [from, to] = firings_.effect_of(setter.rule(), stretch);
    const auto since = [&](Tick start, Tick end) {
      return fmt::format("from {}{}{}", clock.text(start),
                         stretch.is_start_known ? "" : " (or earlier)",
                         end == never ? " on" : " to " + clock.text(end));
    };
    const std::string delay = fmt::format(
        "after {} delay of {} ", timing.e < timing.f ? "a drawn" : "a", clock.text(stretch.delay));
    answer.notes.push_back(fmt::format("its condition held {}, so {}the effect holds {}",
                                       since(stretch.start, stretch.end),
                                       timing.f == 0 ? "" : delay, since(from, to)));
  }
  const Effect& effect = *setter.effect;
  Grounds grounds(past_, sources_, clause, firing.source);
  grounds.add_truth(clause.condition);
  if (effect.guard != none) grounds.add_truth(effect.guard);
  for (const ExprId argument : effect.arguments) {
    if (setter.kind != SetterKind::setting) note_formula(argument, answer);
    grounds.add_value(argument, false);
  }
  if (setter.kind == SetterKind::setting &&
      model_[bare(model_, effect.value)].op == Op::parameter) {
    answer.text += ", set to " + formula_text(world_, sources_, effect.value, Filling::names);
  } else {
    note_formula(effect.value, answer);
  }
  if (setter.kind != SetterKind::setting || !setter.setting().loaded) {
    grounds.add_value(effect.value);
  }
  grounds.give_to(answer);
  // An aggregate that is the whole definition needs no line of its own.
  const Expr& value = model_[bare(model_, effect.value)];
  if (setter.kind == SetterKind::definition && binds_locals(value.op) &&
      value.type != Type::truth && !answer.because.front().because.empty()) {
    answer.because = Answers(std::move(answer.because.front().because));
  }
  return answer;
}

Answer Reasons::unset(const Goal& held, Tick now) {
  const State& state = model_.states[held.state];
  const Clock& clock = past_.clock();
  const Tick since = state.persistent ? past_.last_change(held.state, held.arguments, now) : now;
  const bool is_fallback = held.value == model_.fallback(held.state, held.arguments);
  if (since < now && (since > clock.start || !is_fallback)) {
    Answer kept{.kind = Answer::Kind::kept,
                .text = fmt::format("kept since time {}, as it is persistent", clock.text(since)),
                .time = past_.time(since)};
    kept.because.push_back(answer_about(past_, {held, since}, held.value));
    return kept;
  }
  Answer answer{Answer::Kind::fallback, "nothing sets it"};
  if (world_.plan().constant[held.state]) {
    answer.text = "no fact gives it";
  } else if (state.persistent) {
    answer.text = "nothing has set it yet";
  }
  if (state.type != Type::truth && held.value.is_definite()) {
    answer.text += ", so it has its default";
    answer.place = state.span;
  }
  return answer;
}

void Reasons::add_misses(const Goal& goal, Tick now, const Clause* fired, Answers& reasons) {
  if (world_.plan().constant[goal.state]) return;
  const Clause* before = nullptr;
  std::size_t count = 0;
  for (const Setter& setter : past_.setters(goal.state)) {
    // That an initial value is over is beside the point once the atom has been given another.
    const bool is_beside = setter.kind == SetterKind::setting && !reasons.empty() &&
                           reasons.front().kind != Answer::Kind::fallback &&
                           setter.setting().when == Setting::When::initially;
    if (setter.clause == before || setter.clause == fired || is_beside ||
        setter.kind == SetterKind::definition || firings_.aim(setter, goal) == nullptr) {
      continue;
    }
    before = setter.clause;
    if (++count > most_misses) continue;
    std::optional<Answer> miss = setter.kind == SetterKind::rule ? missed_rule(setter, goal, now)
                                                                 : missed_input(setter, goal, now);
    if (miss) {
      reasons.push_back(std::move(*miss));
    } else {
      --count;
    }
  }
  if (count <= most_misses) return;
  reasons.push_back(
      {Answer::Kind::more, fmt::format("and {} more that could have", count - most_misses)});
}

std::optional<Answer> Reasons::missed_input(const Setter& setter, const Goal& goal, Tick now) {
  const auto meets_goal = [&](const Assignment& given) {
    return given.atom.state == goal.state && agrees({&goal.value, 1}, {&given.value, 1}) &&
           agrees(goal.arguments, world_.relation(goal.state).rows()[given.atom.row]);
  };
  std::optional<std::pair<Tick, Tick>> before;
  std::optional<std::pair<Tick, Tick>> after;
  for (const Input& input : past_.timetable().inputs) {
    if (input.source != setter.clause || std::ranges::none_of(input.assignments, meets_goal)) {
      continue;
    }
    auto [from, to] = interval_near(input, now);
    if (from <= now) {
      before = std::max(before, std::optional(std::pair(from, to)));
      from += input.period;
      to += input.period;
    }
    if (from > now && from < past_.clock().end && (!after || from < after->first))
      after = {from, to};
  }
  if (!before && !after) return std::nullopt;
  Answer miss = heading(Answer::Kind::miss, setter);
  if (before) miss.text += " held " + period_text(before->first, before->second);
  if (after) {
    miss.text +=
        (before ? ", and next holds " : " holds only ") + period_text(after->first, after->second);
  }
  return miss;
}

Answer Reasons::missed_rule(const Setter& setter, const Goal& goal, Tick now) {
  const Rule& rule = setter.rule();
  const Clock& clock = past_.clock();
  Answer miss = heading(Answer::Kind::miss, setter);
  const Tick wait = clock.ticks(rule.timing.g) + clock.ticks(rule.timing.e);
  // An effect that was due is told from its stretch, since a random delay moves it.
  if (const auto stretch =
          rule.timing.is_pure_delay() ? std::nullopt : firings_.latest_stretch(setter, goal, now)) {
    if (!add_mistimed(setter, *stretch, now, miss)) {
      add_fruitless(setter, *stretch, firings_.source_of(rule, *stretch, now), miss);
    }
    return miss;
  }
  const Tick tick = now - wait;
  if (tick < clock.start) {
    miss.text += " can have no effect before time " + clock.text(clock.start + wait);
    return miss;
  }
  miss.time = past_.time(tick);
  if (std::vector<Tuple> found = firings_.instances(setter, goal, tick); !found.empty()) {
    const auto is_apt = [&](const Tuple& bindings) {
      firings_.revisit(rule, {bindings, tick}, tick);
      return firings_.is_about(*setter.effect, goal);
    };
    const auto apt = std::ranges::find_if(found, is_apt);
    add_fruitless(setter, {apt == found.end() ? found.front() : *apt, tick}, tick, miss);
    return miss;
  }
  const VariableSet unbound = VariableSet(rule.variables).without(*firings_.aim(setter, goal));
  Grounds grounds(past_, sources_, rule, tick);
  grounds.add_missing(rule.condition, true, unbound);
  miss.text += " did not fire";
  note_bindings(rule, miss, "its condition was not met at time " + clock.text(tick));
  grounds.give_to(miss);
  return miss;
}

bool Reasons::add_mistimed(const Setter& setter, const Stretch& stretch, Tick now, Answer& miss) {
  const Rule& rule = setter.rule();
  const Clock& clock = past_.clock();
  const auto [from, to] = firings_.effect_of(rule, stretch);
  const bool is_brief = firings_.is_too_brief(rule, stretch, now);
  if (!is_brief && from <= now && now < to) return false;
  // What came too late is explained by how it began, and what is over by how it ended.
  const bool is_over = stretch.end != never && (is_brief || now >= to);
  const Tick tick = is_over ? stretch.end : stretch.start;
  firings_.revisit(rule, stretch, tick);
  const std::string condition = cut_short(
      formula_text(world_, sources_, rule.condition, Filling::variables), widest_condition);
  note_stretch(rule, stretch, miss);
  note_bindings(rule, miss, "");
  if (is_brief) {
    miss.text += " did not fire";
    miss.timing->effect_from = miss.timing->effect_to = std::nullopt;
    const std::string length = clock.text(std::min(stretch.end, now) - stretch.start);
    miss.notes.push_back(
        is_over ? fmt::format("{} held for {}, the rule needs {}: from {} to {}", condition, length,
                              rule.timing.g.text(), clock.text(stretch.start), clock.text(tick))
                : fmt::format("{} has held for {}, the rule needs {}: since time {}", condition,
                              length, rule.timing.g.text(), clock.text(tick)));
  } else if (is_over) {
    miss.text += " had its effect only until time " + clock.text(to);
    miss.notes.push_back(fmt::format("{} held until time {}", condition, clock.text(tick)));
  } else {
    miss.text += " has its effect only from time " + clock.text(from);
    miss.notes.push_back(
        fmt::format("{} held from time {}, and the delay {} {}", condition, clock.text(tick),
                    rule.timing.e < rule.timing.f ? "drawn is" : "is", clock.text(stretch.delay)));
  }
  Grounds grounds(past_, sources_, rule, tick);
  grounds.add_truth(rule.condition);
  grounds.give_to(miss);
  return true;
}

void Reasons::add_fruitless(const Setter& setter, const Stretch& stretch, Tick tick, Answer& miss) {
  const Effect& effect = *setter.effect;
  firings_.revisit(*setter.clause, stretch, tick);
  miss.time = past_.time(tick);
  note_bindings(*setter.clause, miss, "fired at time " + miss.time->text());
  Grounds grounds(past_, sources_, *setter.clause, tick);
  Tuple arguments;
  const Value value = world_.outcome(effect, arguments);
  if (effect.guard != none && !world_.evaluate(effect.guard).is_true()) {
    miss.text += " took another branch";
    grounds.add_truth(effect.guard);
  } else if (value.is_definite()) {
    miss.text += " gave " + atom_text(model_, effect.state, arguments);
    if (!value.is(Kind::truth)) miss.text += " = " + value_text(model_.terms, value);
    miss.text += " instead";
    grounds.add_truth(setter.clause->condition);
    for (const ExprId argument : effect.arguments) note_formula(argument, miss);
    note_formula(effect.value, miss);
    grounds.add_value(effect.value);
  } else {
    miss.text += " gave nothing";
  }
  grounds.give_to(miss);
}

}  // namespace ensue::explain
