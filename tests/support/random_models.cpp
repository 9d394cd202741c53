#include "support/random_models.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "support/random_phrases.hpp"

namespace ensue::testing {
namespace {

enum class Pace : std::uint8_t { single_steps, whole_steps, free };

// Who gives a state its values.
enum class Driver : std::uint8_t { rules, inputs };

struct Declared {
  RandomState state;
  Driver driver = Driver::rules;
  bool is_open = false;
  bool is_persistent = false;
  bool has_start = false;
  bool renews_itself = false;  ///< It has a value only because its rule always fires.
};

// The atom that a statement sets, with the variables that it ranges over.
struct Head {
  PhraseScope scope;
  std::vector<std::string> arguments = {};
  std::string range = {};
};

void conjoin_text(std::string& conjunction, const std::string& member) {
  conjunction += (conjunction.empty() ? "" : " & ") + member;
}

class ModelWriter {
 public:
  ModelWriter(std::uint64_t seed, bool is_network)
      : dice_(seed), phrases_(dice_, vocabulary_), is_network_(is_network) {}

  std::vector<std::string> write() {
    add_frame();
    add_facts();
    std::vector<Declared> states(dice_.between(3, is_large() ? 5 : 7));
    for (Declared& declared : states) declared = declare();
    for (int left = dice_.between(0, 4); left > 0; --left) add_definition();
    for (const Declared& declared : states) {
      if (declared.has_start) add_start(declared.state);
      if (declared.driver == Driver::inputs) add_inputs(declared);
      if (declared.driver == Driver::rules) add_rule(declared);
      const bool agrees = declared.state.holds == Domain::truth && !declared.is_open &&
                          !declared.is_persistent && declared.driver == Driver::rules;
      if (agrees ? dice_.percent(40) : phrases_.takes_risk()) add_rule(declared);
    }
    return std::move(lines_);
  }

 private:
  template <class... Parts>
  void say(fmt::format_string<Parts...> format, Parts&&... parts) {
    lines_.push_back(fmt::format(format, std::forward<Parts>(parts)...));
  }

  bool is_large() const { return vocabulary_.cells >= 20; }
  std::string next_name(char letter) { return fmt::format("{}{}", letter, ++names_); }

  // Times are counted in quarters of a step.
  std::string length(int quarters) const { return fmt::format("{}", quarters * step_ / 400.0); }
  std::string instant(int quarters) const {
    return fmt::format("{}", (start_ * 400 + quarters * step_) / 400.0);
  }
  int quarters(int low, int high) {
    if (pace_ == Pace::free && dice_.percent(50)) return dice_.between(4 * low, 4 * high);
    return 4 * dice_.between(low, high);
  }

  void add_frame() {
    const int roll = dice_.between(1, is_network_ ? 70 : 100);
    pace_ = roll <= 58 ? Pace::single_steps : roll <= 70 ? Pace::whole_steps : Pace::free;
    vocabulary_.risk = dice_.percent(35) ? dice_.between(4, 14) : 0;
    vocabulary_.items = dice_.between(1, 3);
    vocabulary_.first_cell = dice_.pick(std::array{1, 1, 0, -2});
    vocabulary_.cells = dice_.percent(18) ? dice_.between(20, dice_.percent(20) ? 100 : 36)
                                          : dice_.pick(std::array{1, 2, 3, 3, 4, 5, 9});
    if (is_network_) vocabulary_.cells = 30;
    step_ = dice_.pick(std::array{100, 100, 50, 10});
    start_ = dice_.pick(std::array{0, 0, 0, 3, -2});
    steps_ = is_large() ? dice_.between(4, 7) : dice_.between(6, 14);
    say("time from {} to {} step {}", instant(0), instant(quarters(steps_, steps_ + 1)), length(4));
    if (pace_ == Pace::free && dice_.percent(25)) say("delay lambda 0.25");
    say("param rate = {}", dice_.one_of({"0.2", "0.35", "0.5"}));
    say("param cells = {}", vocabulary_.cells);
    std::string items = "item1";
    for (int i = 2; i <= vocabulary_.items; ++i) items = fmt::format("item{}, {}", i, items);
    say("sort Item = {{{}}}", items);
    say("sort Mode = {{low, middle, high}}");
    say("sort Cell = {0}..cells + ({0}) - 1", vocabulary_.first_cell);
    say("sort Node = {{tag(Item), bias}}");
    say("function either(A, B) = 1 - (1 - A) * (1 - B)");
  }

  void add_facts() {
    say("state edge(Cell, Cell)");
    for (int left = dice_.between(1, 3); left > 0; --left) {
      const int factor = dice_.between(0, 7);
      const std::string other = fmt::format("({} * C + {}) mod cells + ({})", factor,
                                            dice_.between(1, 5), vocabulary_.first_cell);
      const int shape = dice_.between(0, 3);
      if (shape == 0) say("fact edge(C, {0}) & edge({0}, C) for C in Cell", other);
      if (shape == 1) say("fact edge(C, {}) for C in Cell & C mod 5 != 3", other);
      if (shape == 2) say("fact edge({}, C) for C in Cell", other);
      if (shape == 3) {
        say("fact edge(C, (C * K + K) mod cells + ({})) for C in Cell & K in 1..4 & chance(0.5)",
            vocabulary_.first_cell);
      }
    }
    vocabulary_.states.push_back(
        {"edge", {Domain::cell, Domain::cell}, Domain::truth, true, true, true});
    for (int left = dice_.between(0, 2); left > 0; --left) {
      RandomState state = shape_of('f');
      state.is_fixed = true;
      say("state {}", signature(state));
      add_setting("fact", state);
      vocabulary_.states.push_back(state);
    }
  }

  RandomState shape_of(char letter) {
    RandomState state{next_name(letter)};
    state.holds = dice_.pick(std::array{Domain::real, Domain::real, Domain::real, Domain::real,
                                        Domain::truth, Domain::truth, Domain::truth,
                                        Domain::integer, Domain::mode, Domain::cell, Domain::item});
    state.is_on_edges = dice_.percent(is_large() ? 25 : 12);
    if (state.is_on_edges) {
      state.arguments = {Domain::cell, Domain::cell};
    } else if (is_large() && dice_.percent(80)) {
      state.arguments = {Domain::cell};
      if (dice_.percent(15))
        state.arguments.insert(state.arguments.begin() + dice_.between(0, 1), Domain::item);
    } else {
      constexpr std::array domains{Domain::item, Domain::mode, Domain::node, Domain::cell,
                                   Domain::cell};
      for (int left = dice_.pick(std::array{0, 1, 1, 1, 2}); left > 0; --left) {
        state.arguments.push_back(domains.at(dice_.between(0, is_large() ? 2 : 4)));
      }
    }
    return state;
  }

  static std::string signature(const RandomState& state) {
    std::vector<std::string> sorts;
    sorts.reserve(state.arguments.size());
    for (const Domain domain : state.arguments) sorts.emplace_back(domain_name(domain));
    const std::string head = applied(state.name, sorts);
    return state.holds == Domain::truth ? head
                                        : fmt::format("{}: {}", head, domain_name(state.holds));
  }

  Declared declare() {
    Declared declared{shape_of('s')};
    RandomState& state = declared.state;
    declared.driver = dice_.percent(20) ? Driver::inputs : Driver::rules;
    declared.is_persistent = dice_.percent(30);
    declared.has_start = declared.driver == Driver::rules && dice_.percent(65);
    std::string options = declared.is_persistent ? " persistent" : "";
    if (state.holds == Domain::truth) {
      declared.is_open = dice_.percent(25);
      if (declared.is_open) options += " open";
      state.is_total = !declared.is_open;
    } else if (dice_.percent(state.is_on_edges ? 25 : 60)) {
      options += " default " + phrases_.element(state.holds);
    } else {
      declared.renews_itself = declared.has_start && !declared.is_persistent && dice_.percent(70);
      state.is_total = declared.renews_itself || (declared.has_start && declared.is_persistent);
    }
    say("state {}{}", signature(state), options);
    vocabulary_.states.push_back(state);
    return declared;
  }

  // With `covers_all`, it ranges over every atom of the state.
  Head head_of(const RandomState& state, bool covers_all) {
    Head head;
    for (const Domain domain : state.arguments) {
      if (!covers_all && !state.is_on_edges && dice_.percent(15)) {
        head.arguments.push_back(phrases_.element(domain));
        continue;
      }
      const bool is_tag = !covers_all && domain == Domain::node && dice_.percent(50);
      const Domain ranged = is_tag ? Domain::item : domain;
      const std::string name = phrases_.declare(ranged, head.scope);
      head.arguments.push_back(is_tag ? "tag(" + name + ")" : name);
      if (!state.is_on_edges)
        conjoin_text(head.range, fmt::format("{} in {}", name, domain_name(ranged)));
    }
    if (state.is_on_edges) {
      head.scope.edge = head.arguments[0] + ", " + head.arguments[1];
      head.range = applied("edge", head.arguments);
    }
    return head;
  }

  // Values are kept small, so that it takes a risky phrase to stop the run.
  std::string value_for(Domain domain, const PhraseScope& scope) {
    if (domain == Domain::real) {
      return phrases_.fill(
          dice_.one_of({"clip(%r + %r, -3, 3)", "2 * sin(%r)", "0.3 * %r + %k", "clip(%r, -5, 5)"}),
          scope);
    }
    if (domain != Domain::integer) return phrases_.any(domain, scope);
    return phrases_.fill(dice_.one_of({"(%i + 1) mod 5", "clip(%i, -4, 9)"}), scope);
  }

  std::string literal_for(const RandomState& state, const Head& head) {
    std::vector<std::string> arguments = head.arguments;
    if (state.holds != Domain::truth) arguments.push_back(value_for(state.holds, head.scope));
    return applied(state.name, arguments);
  }

  void add_setting(const std::string& opening, const RandomState& state, bool negated = false) {
    Head head = head_of(state, true);
    head.scope.is_fixed = true;
    head.scope.depth = 2;
    std::string literal = (negated ? "not " : "") + literal_for(state, head);
    if (state.holds == Domain::real && dice_.percent(50)) {
      literal.insert(literal.size() - 1, opening.starts_with("input") && dice_.percent(50)
                                             ? " + time"
                                             : " + uniform(-1, 1)");
    }
    if (state.holds == Domain::truth && !head.range.empty()) {
      conjoin_text(head.range, phrases_.fill("%b", head.scope));
    }
    say("{} {}{}{}", opening, literal, head.range.empty() ? "" : " for ", head.range);
  }

  void add_start(const RandomState& state) { add_setting("initially:", state); }

  // Two inputs take turns, unless the model takes the risk of an overlap.
  void add_inputs(const Declared& declared) {
    const RandomState& state = declared.state;
    const int from = quarters(0, 3);
    const int to = from + quarters(1, 3);
    const int next = phrases_.takes_risk() ? to - 4 : to + quarters(0, 1);
    const int last = next + quarters(1, 2);
    const std::string every =
        dice_.percent(60) ? " every " + length(last - from + quarters(0, 2)) : "";
    std::string first = fmt::format("input from {} to {}{}:", instant(from), instant(to), every);
    if (state.arguments == std::vector{Domain::cell} && dice_.percent(40)) {
      Head head{.scope = {.variables = {{"C", Domain::cell}}, .depth = 2, .is_fixed = true},
                .arguments = {"C"}};
      say("input from {0} + (C mod 4) * dt to {1} + (C mod 4) * dt{2}: {3} for C in Cell",
          instant(from), instant(to), every, literal_for(state, head));
      return;
    }
    add_setting(first, state);
    if (dice_.percent(30)) return;
    const bool is_endless = every.empty() && dice_.percent(40);
    add_setting(fmt::format("input from {}{}{}:", instant(next),
                            is_endless ? "" : " to " + instant(last), every),
                state,
                state.holds == Domain::truth && (declared.is_open || declared.is_persistent));
  }

  void add_definition() {
    RandomState state = shape_of('d');
    state.is_fixed = dice_.percent(12);
    if (std::exchange(state.is_on_edges, false)) state.arguments.pop_back();
    const bool has_cases =
        state.arguments == std::vector{Domain::mode} && state.holds >= Domain::real;
    for (const char* element : {"low", "middle", "high"}) {
      Head head = has_cases ? Head{.scope = {}, .arguments = {element}} : head_of(state, true);
      head.scope.is_fixed = state.is_fixed;
      head.scope.depth = 4;
      std::string body = value_for(state.holds, head.scope);
      if (state.holds == Domain::real && !state.is_fixed && dice_.percent(35)) {
        body += fmt::format(" + 0.5 * prev({}, 0)", applied(state.name, head.arguments));
      }
      for (std::size_t i = 0; i < head.arguments.size() && !has_cases; ++i) {
        head.arguments[i] += fmt::format(": {}", domain_name(state.arguments[i]));
      }
      say("define {} = {}", applied(state.name, head.arguments), body);
      if (!has_cases) break;
    }
    vocabulary_.states.push_back(state);
  }

  // Results that differ can overlap if they outlast their causes, or if their delays are drawn.
  std::string timing(bool may_overlap) {
    if (pace_ == Pace::single_steps || dice_.percent(30)) {
      return std::string(dice_.one_of({"", "", "", "", "", "[dt]", "[0, 0, dt, dt]"}));
    }
    if (dice_.percent(40)) return fmt::format("[{}]", length(quarters(1, 3)));
    const int g = quarters(0, 2);
    const int e = quarters(g < 4 ? 1 : 0, 2);
    const int f = may_overlap && pace_ == Pace::free && dice_.percent(40) ? e + quarters(0, 2) : e;
    const int longer = std::max(quarters(0, 3), 4);
    const int h = may_overlap ? longer : std::min(g, longer);
    return fmt::format("[{}, {}, {}, {}]", length(e), length(f), length(g), length(h));
  }

  std::string consequent_for(const Declared& declared, const Head& head, bool is_mixed) {
    const RandomState& state = declared.state;
    std::string literal = literal_for(state, head);
    std::string other = state.holds == Domain::truth ? "not " + literal : literal_for(state, head);
    const int roll = dice_.between(1, 100);
    if (!is_mixed) {
      if (roll <= 20) return phrases_.fill("choose(%p: ", head.scope) + literal + ")";
      return roll <= 35 ? literal + " & " + phrases_.atom(state, head.scope) : literal;
    }
    if (state.holds != Domain::truth && roll > 30) return literal;
    if (roll % 3 == 0)
      return fmt::format("{} {} else {}", phrases_.fill("if %b then", head.scope), literal, other);
    const std::string_view first = phrases_.takes_risk() ? "choose(%r: " : "choose(%p: ";
    const std::string opening = phrases_.fill(first, head.scope);
    const bool is_sure = declared.renews_itself || roll % 3 == 1;
    return fmt::format("{}{}, {}: {})", opening, literal, is_sure ? "else" : "0.45", other);
  }

  void add_rule(const Declared& declared) {
    const RandomState& state = declared.state;
    // Whether it can give an atom different values, which two instances must not do at once.
    const bool is_mixed =
        state.holds != Domain::truth || declared.is_open || declared.is_persistent;
    Head head = head_of(state, declared.renews_itself);
    std::string antecedent = state.is_on_edges || dice_.percent(40) ? head.range : "";
    if (declared.renews_itself || (state.holds != Domain::truth && dice_.percent(50))) {
      if (state.is_on_edges && declared.renews_itself && dice_.percent(50)) antecedent.clear();
      std::vector<std::string> arguments = head.arguments;
      arguments.push_back(phrases_.declare(state.holds, head.scope));
      if (state.is_total || declared.has_start) {
        conjoin_text(antecedent, applied(state.name, arguments));
      } else {
        head.scope.variables.pop_back();
      }
    }
    if (!declared.renews_itself) {
      if (is_mixed ? phrases_.takes_risk() : dice_.percent(50)) {
        conjoin_text(antecedent, phrases_.generator(head.scope));
      }
      while (dice_.percent(30)) conjoin_text(antecedent, phrases_.value_binder(head.scope));
      PhraseScope doubtful = head.scope;
      doubtful.allows_doubt = true;
      if (dice_.percent(is_mixed ? 55 : 100))
        conjoin_text(antecedent, phrases_.any(Domain::truth, doubtful));
    }
    if (!state.is_on_edges && !state.arguments.empty() && state.arguments[0] == Domain::cell &&
        head.arguments[0].starts_with('C') && !declared.renews_itself && dice_.percent(15)) {
      conjoin_text(antecedent, head.arguments[0] + " in Cell");
      head.arguments[0] =
          phrases_.takes_risk()
              ? head.arguments[0] + " + floor(time / 4)"
              : fmt::format("({} + 1) mod cells + ({})", head.arguments[0], vocabulary_.first_cell);
    }
    const std::string delay =
        declared.renews_itself ? "" : timing(!is_mixed || phrases_.takes_risk());
    const std::string consequent = consequent_for(declared, head, is_mixed);
    say("rule {}: {} ->{} {}", next_name('r'), antecedent.empty() ? "true" : antecedent, delay,
        consequent);
  }

  Dice dice_;
  Vocabulary vocabulary_;
  Phrases phrases_;
  bool is_network_;
  std::vector<std::string> lines_;
  Pace pace_ = Pace::single_steps;
  int step_ = 100;  ///< In hundredths.
  int start_ = 0;
  int steps_ = 0;
  int names_ = 0;
};

}  // namespace

std::vector<std::string> random_model(std::uint64_t seed) {
  return ModelWriter(seed, false).write();
}

std::vector<std::string> random_network(std::uint64_t seed) {
  return ModelWriter(seed, true).write();
}

std::string as_file(const std::vector<std::string>& statements) {
  std::string text;
  for (const std::string& statement : statements) text += statement + '\n';
  return text;
}

Seeds seeds_to_try(const char* count_variable, std::uint64_t usual_count) {
  const auto read = [](const char* name, std::uint64_t otherwise) -> std::uint64_t {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : std::stoull(text);
  };
  return {read("ENSUE_FIRST_SEED", 1), read(count_variable, usual_count)};
}

}  // namespace ensue::testing
