#include "support/random_phrases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace ensue::testing {
namespace {

/// The reference evaluator tries every binding, so a phrase may have only so many.
constexpr int most_instances = 10'000;
constexpr std::array symbolic_domains{Domain::item, Domain::mode, Domain::cell, Domain::node};

}  // namespace

std::string_view domain_name(Domain domain) {
  constexpr std::array names{"Item", "Mode", "Cell", "Node", "real", "integer"};
  return names.at(static_cast<std::size_t>(domain));
}

std::string applied(const std::string& name, const std::vector<std::string>& arguments) {
  std::string list;
  for (const std::string& argument : arguments) list += (list.empty() ? "" : ", ") + argument;
  return list.empty() ? name : fmt::format("{}({})", name, list);
}

std::string Phrases::fill(std::string_view form, PhraseScope scope) {
  --scope.depth;
  std::string text;
  for (std::size_t i = 0; i < form.size(); ++i) {
    if (form[i] != '%') {
      text += form[i];
      continue;
    }
    switch (form[++i]) {
      case 'r': text += real(scope); break;
      case 'i': text += integer(scope); break;
      case 'b': text += formula(scope); break;
      case 'k': text += element(Domain::real); break;
      default: text += dice_.one_of({"0.1", "0.25", "0.4", "rate"});
    }
  }
  return text;
}

std::string Phrases::any(Domain domain, const PhraseScope& scope) {
  switch (domain) {
    case Domain::real: return real(scope);
    case Domain::integer: return integer(scope);
    case Domain::truth: return formula(scope);
    default: return symbol(domain, scope);
  }
}

std::string Phrases::element(Domain domain) {
  switch (domain) {
    case Domain::item: return fmt::format("item{}", dice_.between(1, vocabulary_.items));
    case Domain::mode: return std::string(dice_.one_of({"low", "middle", "high"}));
    case Domain::cell:
      return std::to_string(vocabulary_.first_cell + dice_.between(0, vocabulary_.cells - 1));
    case Domain::node:
      return dice_.percent(25) ? "bias" : fmt::format("tag({})", element(Domain::item));
    case Domain::real:
      return std::string(
          dice_.one_of({"0", "1", "0.1", "0.3", "0.5", "(-0.7)", "1.5", "2.0", "(-1)", "rate"}));
    case Domain::integer: return std::to_string(dice_.between(0, 4));
    default: return dice_.percent(50) ? "true" : "false";
  }
}

int Phrases::size_of(Domain domain) const {
  if (domain == Domain::cell) return vocabulary_.cells;
  return domain <= Domain::node ? vocabulary_.items + 2 : 1;
}

std::string Phrases::declare(Domain domain, PhraseScope& scope) {
  scope.instances *= size_of(domain);
  const char letter = std::string_view("IMCNVK")[static_cast<std::size_t>(domain)];
  scope.variables.push_back({fmt::format("{}{}", letter, ++variables_), domain});
  return scope.variables.back().name;
}

// Empty if the scope has none.
std::string Phrases::variable(Domain domain, const PhraseScope& scope) {
  std::vector<std::string> names;
  for (const auto& variable : scope.variables) {
    if (variable.domain == domain) names.push_back(variable.name);
  }
  if (names.empty()) return {};
  return dice_.percent(50) ? names.back() : dice_.pick(names);
}

// An atom is false, not absent, where its state has no value.
const RandomState* Phrases::readable(Domain holds, const PhraseScope& scope, bool as_atom) {
  const bool may_lack = as_atom || scope.allows_doubt || (!scope.is_fixed && takes_risk());
  std::vector<const RandomState*> states;
  for (const RandomState& state : vocabulary_.states) {
    if (state.holds != holds || (scope.is_fixed && !state.is_fixed)) continue;
    const bool is_off_edges = state.is_on_edges && scope.edge.empty();
    if (!may_lack && (!state.is_total || is_off_edges)) continue;
    const bool is_apt = !is_off_edges && (!state.is_fixed || state.is_on_edges);
    states.insert(states.end(), is_apt ? 4 : 1, &state);
  }
  return states.empty() ? nullptr : dice_.pick(states);
}

std::string Phrases::atom(const RandomState& state, const PhraseScope& scope, std::string last) {
  std::vector<std::string> arguments;
  if (state.is_on_edges && !scope.edge.empty()) {
    arguments.push_back(scope.edge);
  } else {
    PhraseScope inner = scope;
    --inner.depth;
    for (const Domain domain : state.arguments) arguments.push_back(symbol(domain, inner));
  }
  if (!last.empty()) arguments.push_back(std::move(last));
  return applied(state.name, arguments);
}

std::string Phrases::leaf(Domain domain, const PhraseScope& scope) {
  if (std::string name = variable(domain, scope); !name.empty() && dice_.percent(50)) return name;
  const RandomState* state = dice_.percent(80) ? readable(domain, scope) : nullptr;
  return state == nullptr ? element(domain) : atom(*state, scope);
}

std::string Phrases::symbol(Domain domain, const PhraseScope& scope) {
  if (std::string name = variable(domain, scope); !name.empty() && dice_.percent(80)) return name;
  if (scope.depth < 0 || dice_.percent(45)) return element(domain);
  if (domain == Domain::node) return fmt::format("tag({})", symbol(Domain::item, scope));
  if (domain == Domain::cell && dice_.percent(60)) {
    if (const std::string name = variable(domain, scope);
        !name.empty() && !scope.is_fixed && takes_risk()) {
      return name + " + 1";
    }
    return fmt::format("({} mod cells + {})", fill("%i", scope), vocabulary_.first_cell);
  }
  if (scope.depth > 0 && dice_.percent(40)) {
    const std::string start = fill("(if %b then ", scope) + element(domain);
    return fmt::format("{} else {})", start, leaf(domain, scope));
  }
  return leaf(domain, scope);
}

std::string Phrases::real(const PhraseScope& scope) {
  if (scope.depth <= 0 || dice_.percent(15)) return leaf(Domain::real, scope);
  if (!scope.is_fixed && takes_risk()) {
    return fill(dice_.one_of({"(%r / %r)", "sqrt(%r)", "log(%r)", "exp(400 * %r)", "(%r ^ %r)",
                              "(%r * 1e308)", "(%r mod %r)", "(1 / (time - 4))", "asin(%r)"}),
                scope);
  }
  const int roll = dice_.between(1, 100);
  if (roll <= 16) return aggregate(Domain::real, scope);
  if (roll <= 22 && !scope.is_fixed) return previous(Domain::real, scope);
  if (roll <= 34 && !scope.is_fixed) {
    return fill(dice_.one_of({"uniform(-1, %r)", "normal(%r, 0.5)", "uniform(0, 1)", "sin(time)",
                              "(time * dt)"}),
                scope);
  }
  if (roll <= 70) {
    return fill(dice_.one_of({"(%r + %r)", "(%r - %r)", "(%r * %r)", "(%k * %r + %r)",
                              "(if %b then %r else %r)", "either(%r, %r)"}),
                scope);
  }
  return fill(dice_.one_of({"(-%r)",
                            "abs(%r)",
                            "min(%r, %r)",
                            "max(%r, %i)",
                            "clip(%r, -1, 1.5)",
                            "(%r / 3)",
                            "(%r / (1 + %r ^ 2))",
                            "(%i / 4)",
                            "(%r + %i)",
                            "tanh(%r)",
                            "exp(-abs(%r))",
                            "sqrt(abs(%r))",
                            "log(1 + abs(%r))",
                            "cos(%r)",
                            "atan2(%r, %r)",
                            "(%r mod 0.75)",
                            "(abs(%r) ^ 0.5)",
                            "sign(%r)",
                            "(sin(%r) ^ 3)",
                            "(if %b then %i else %r)"}),
              scope);
}

std::string Phrases::integer(const PhraseScope& scope) {
  if (scope.depth <= 0 || dice_.percent(25)) {
    const std::string cell = variable(Domain::cell, scope);
    return !cell.empty() && dice_.percent(40) ? cell : leaf(Domain::integer, scope);
  }
  if (!scope.is_fixed && takes_risk()) {
    return fill(dice_.one_of({"(%i * 4000000000000000000)", "(%i + 9223372036854775805)",
                              "(%i mod %i)", "floor(%r * 1e19)"}),
                scope);
  }
  const int roll = dice_.between(1, 100);
  if (roll <= 16) return aggregate(Domain::integer, scope);
  if (roll <= 22 && !scope.is_fixed) return previous(Domain::integer, scope);
  if (roll <= 32 && !scope.is_fixed) return fill("(floor(time / dt) + %i)", scope);
  return fill(
      dice_.one_of({"(%i + %i)", "(%i - %i)", "(%i * %i)", "(%i mod 3)", "(%i mod (-4))", "abs(%i)",
                    "(-%i)", "sign(%i)", "min(%i, %i)", "max(%i, 1)", "floor(3 * sin(%r))",
                    "ceiling(tanh(%r))", "round(%i / 2)", "(if %b then %i else %i)"}),
      scope);
}

std::string Phrases::literal(const PhraseScope& scope) {
  if (dice_.percent(50)) {
    if (const RandomState* state = readable(Domain::truth, scope)) {
      const std::string sign = dice_.percent(35) ? "not " : "";
      return sign + atom(*state, scope);
    }
  }
  if (dice_.percent(40)) {
    const Domain domain = dice_.pick(
        std::array{Domain::mode, Domain::item, Domain::cell, Domain::integer, Domain::real});
    if (const RandomState* state = readable(domain, scope, true)) {
      const std::string sign = dice_.percent(35) ? "not " : "";
      return sign + atom(*state, scope, dice_.percent(15) ? "_" : leaf(domain, scope));
    }
  }
  if (const Domain domain = dice_.pick(symbolic_domains); dice_.percent(50)) {
    if (std::string text = variable(domain, scope); !text.empty()) {
      text += dice_.one_of({" = ", " != ", " != "});
      return text + symbol(domain, scope);
    }
  }
  if (!scope.is_fixed && dice_.percent(25)) {
    return fill(dice_.one_of({"chance(%p)", "not chance(%p)", "floor(time / dt) mod 3 != 1"}),
                scope);
  }
  return fill(dice_.one_of({"%r < %r", "%r >= %k", "%r > %r", "%r <= %i", "%i = %i", "%i != %i",
                            "%i > 1", "%r != 0", "%i mod 2 = 0"}),
              scope);
}

std::string Phrases::formula(const PhraseScope& scope) {
  if (scope.depth <= 0 || dice_.percent(45)) return literal(scope);
  const int roll = dice_.between(1, 100);
  if (roll <= 25) return quantifier(scope);
  if (roll <= 32 && !scope.is_fixed) return previous(Domain::truth, scope);
  return fill(dice_.one_of({"(%b & %b)", "(%b | %b)", "(%b | %b)", "not (%b)", "(%b => %b)",
                            "(%b & %b | %b)", "(if %b then %b else %b)"}),
              scope);
}

std::string Phrases::generator(PhraseScope& scope) {
  const bool has_room = scope.instances * vocabulary_.cells <= most_instances;
  const std::string cell = variable(Domain::cell, scope);
  if (has_room && !cell.empty() && dice_.percent(80)) {
    const std::string other = declare(Domain::cell, scope);
    scope.edge = dice_.percent(70) ? cell + ", " + other : other + ", " + cell;
    const RandomState* state = readable(Domain::truth, scope);
    const bool is_link = state != nullptr && state->is_on_edges && state->name != "edge";
    if (is_link && dice_.percent(50)) {
      return fmt::format("{}({})", state->name, std::exchange(scope.edge, {}));
    }
    return fmt::format("edge({})", scope.edge);
  }
  Domain domain = dice_.percent(40) ? Domain::cell : dice_.pick(symbolic_domains);
  const bool is_quadratic = !cell.empty() && vocabulary_.cells > 9;
  if (domain == Domain::cell && (!has_room || is_quadratic)) domain = Domain::item;
  return fmt::format("{} in {}", declare(domain, scope), domain_name(domain));
}

std::string Phrases::value_binder(PhraseScope& scope) {
  const Domain domain = dice_.pick(
      std::array{Domain::real, Domain::real, Domain::real, Domain::integer, Domain::mode});
  const RandomState* state = readable(domain, scope, true);
  if (state == nullptr) return "true";
  PhraseScope before = scope;
  before.depth = 0;
  return atom(*state, before, declare(domain, scope));
}

std::string Phrases::aggregate(Domain domain, PhraseScope scope) {
  if (scope.instances * (vocabulary_.items + 2) > most_instances) return leaf(domain, scope);
  const bool may_lack =
      std::exchange(scope.allows_doubt, false) || (!scope.is_fixed && takes_risk());
  std::string condition = generator(scope);
  const std::string local = scope.variables.back().name;
  bool may_be_empty = condition.find(" in ") == std::string::npos;
  if (dice_.percent(15)) {
    condition += " & " + value_binder(scope);
    may_be_empty = true;
  }
  if (dice_.percent(45)) {
    condition += fill(" & %b", scope);
    may_be_empty = true;
  }
  const bool is_real = domain == Domain::real;
  std::string_view form = is_real ? dice_.one_of({"sum(%r", "sum(%r", "sum(%r", "product(cos(%r)"})
                                  : dice_.one_of({"sum(%i", "product(sign(%i)", "", ""});
  if ((may_lack || !may_be_empty) && dice_.percent(40)) {
    form = is_real ? dice_.one_of({"mean(%r", "mean(%i", "min(%r", "max(%r"})
                   : dice_.one_of({"min(%i", "max(%i"});
  }
  return fmt::format("{} for {})", form.empty() ? "count(" + local : fill(form, scope), condition);
}

std::string Phrases::quantifier(PhraseScope scope) {
  if (scope.instances * (vocabulary_.items + 2) > most_instances) return literal(scope);
  const std::string range = generator(scope);
  const std::string local = scope.variables.back().name;
  const bool is_universal = dice_.percent(40);
  const std::string body = fill("%b", scope);
  const std::string_view word = is_universal ? "forall" : "exists";
  if (range.starts_with(local + " in ")) return fmt::format("({} {}: {})", word, range, body);
  return fmt::format("({} {}: {} {} {})", word, local, range, is_universal ? "=>" : "&", body);
}

std::string Phrases::previous(Domain domain, PhraseScope scope) {
  std::erase_if(scope.variables, [](const auto& known) { return known.domain > Domain::node; });
  --scope.depth;
  const std::string remembered = any(domain, scope);
  return fmt::format("prev({}, {})", remembered, element(domain));
}

}  // namespace ensue::testing
