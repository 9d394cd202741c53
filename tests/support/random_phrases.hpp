// Random expressions and formulas, as text, over the vocabulary of one random model.
//
// A phrase is grown from a form such as "clip(%r, -2, 2)", whose holes are filled from left to
// right: %r a real, %i an integer, %b a formula, %k a constant and %p a probability.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace ensue::testing {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : generator_(seed) {}

  /// Both ends are included.
  int between(int low, int high) { return low + static_cast<int>(generator_() % (high - low + 1)); }
  bool percent(int chance) { return between(1, 100) <= chance; }
  template <class Range>
  auto pick(const Range& range) {
    return *(range.begin() + between(0, static_cast<int>(range.size()) - 1));
  }
  std::string_view one_of(std::initializer_list<std::string_view> texts) { return pick(texts); }

 private:
  std::mt19937_64 generator_;
};

/// The sorts of every random model, and what else a state may hold.
enum class Domain : std::uint8_t { item, mode, cell, node, real, integer, truth };

std::string_view domain_name(Domain domain);

struct RandomState {
  std::string name;
  std::vector<Domain> arguments = {};
  Domain holds = Domain::truth;
  bool is_total = true;  ///< It is never unknown or without a value.
  bool is_fixed = false;
  bool is_on_edges = false;  ///< Its arguments are the ends of an `edge`.
};

struct Vocabulary {
  int items = 0;
  int first_cell = 0;
  int cells = 0;
  std::vector<RandomState> states = {};
  int risk = 0;  ///< The percentage of phrases that may stop the run.
};

/// What a phrase may use.
struct PhraseScope {
  struct Variable {
    std::string name;
    Domain domain;
  };

  std::vector<Variable> variables = {};
  std::string edge = {};  ///< "X, Y", if those are known to be the ends of an edge.
  int depth = 3;
  int instances = 1;          ///< How often it is evaluated at an instant.
  bool allows_doubt = false;  ///< An unknown or absent value does no harm here.
  bool is_fixed = false;
};

class Phrases {
 public:
  Phrases(Dice& dice, const Vocabulary& vocabulary) : dice_(dice), vocabulary_(vocabulary) {}

  std::string fill(std::string_view form, PhraseScope scope);
  std::string any(Domain domain, const PhraseScope& scope);
  /// `name(arguments)`, with `last` as a further argument if there is one.
  std::string atom(const RandomState& state, const PhraseScope& scope, std::string last = {});
  /// Adds a variable to the scope, and returns its name.
  std::string declare(Domain domain, PhraseScope& scope);
  /// A formula that binds new variables: `X in Item`, `edge(X, Y)`, `level(X, V)`.
  std::string generator(PhraseScope& scope);
  /// An atom that binds a new variable to its value.
  std::string value_binder(PhraseScope& scope);
  std::string element(Domain domain);
  bool takes_risk() { return dice_.percent(vocabulary_.risk); }

 private:
  std::string real(const PhraseScope& scope);
  std::string integer(const PhraseScope& scope);
  std::string formula(const PhraseScope& scope);
  std::string literal(const PhraseScope& scope);
  std::string symbol(Domain domain, const PhraseScope& scope);
  std::string leaf(Domain domain, const PhraseScope& scope);
  std::string aggregate(Domain domain, PhraseScope scope);
  std::string quantifier(PhraseScope scope);
  std::string previous(Domain domain, PhraseScope scope);
  std::string variable(Domain domain, const PhraseScope& scope);
  const RandomState* readable(Domain holds, const PhraseScope& scope, bool as_atom = false);
  int size_of(Domain domain) const;

  Dice& dice_;
  const Vocabulary& vocabulary_;
  int variables_ = 0;
};

/// `name(a, b)`, or the bare name.
std::string applied(const std::string& name, const std::vector<std::string>& arguments);

}  // namespace ensue::testing
