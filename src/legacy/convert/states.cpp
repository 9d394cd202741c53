#include "legacy/convert/states.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "legacy/convert/notation.hpp"
#include "legacy/convert/places.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy::convert {
namespace {

// A sort that takes more room than this gets a name.
constexpr std::size_t longest_unnamed_sort = 32;

// What the file, and its run, say of one state.
struct Sightings {
  const Statement* first_statement = nullptr;
  std::vector<const Term*> atoms = {};
  std::vector<const History::Atom*> in_run = {};
  bool is_set_false = false;
  bool is_read_negated = false;
  bool is_read_by_draw = false;
  bool depends_on_draw = false;
};

template <class Visit>
void for_each_atom(const Formula& formula, const Visit& visit) {
  for_each_part(formula, [&](const Formula& part) {
    if (part.shape == Formula::Shape::atom) visit(*part.term, part.positive);
  });
}

class Inference {
 public:
  Inference(const Outline& outline, Glossary& glossary, const Model& model, const History& history,
            bool trusts_run)
      : outline_(outline),
        glossary_(glossary),
        model_(model),
        history_(history),
        terms_(history.terms()),
        trusts_run_(trusts_run),
        taken_(glossary.taken()) {}

  States run() && {
    std::vector<const Statement*> in_order;
    in_order.reserve(outline_.statements.size());
    for (const Statement& statement : outline_.statements) in_order.push_back(&statement);
    std::ranges::stable_sort(in_order, {}, &Statement::span);
    for (const Statement* statement : in_order) note(*statement);
    follow_draws();
    for (const History::Atom& atom : history_.atoms()) {
      sightings_.at(terms_.spelling(terms_.functor(atom.term))).in_run.push_back(&atom);
    }
    for (const State& state : model_.states) {
      states_of_model_[{terms_.spelling(state.name), state.arguments.size()}] = &state;
    }
    std::vector<Passage> declared;
    declared.reserve(names_.size());
    for (const std::string& name : names_) declared.push_back(declare(name, sightings_.at(name)));
    std::ranges::move(declared, std::back_inserter(states_.declarations));
    return std::move(states_);
  }

 private:
  Sightings& note(const Statement& statement, const Term& atom) {
    const auto [entry, is_new] = sightings_.try_emplace(atom.name, Sightings{&statement});
    std::vector<const Term*>& atoms = entry->second.atoms;
    if (is_new) names_.push_back(atom.name);
    if (!is_new && atoms[0]->arguments.size() != atom.arguments.size()) {
      throw Error(
          Diagnostic{atom.span,
                     fmt::format("cannot convert {}: `{}` and `{}` would be two states of one name",
                                 statement.title(), signature(atom), signature(*atoms[0])),
                     "rename one of them",
                     {{atoms[0]->span, "this is the other"}}});
    }
    atoms.push_back(&atom);
    return entry->second;
  }

  void note(const Statement& statement) {
    for_each_atom(statement.antecedent, [&](const Term& atom, bool positive) {
      Sightings& seen = note(statement, atom);
      seen.is_read_negated |= !positive;
      seen.is_read_by_draw |= statement.draws();
    });
    for_each_atom(statement.consequent, [&](const Term& atom, bool positive) {
      note(statement, atom).is_set_false |= !positive;
    });
  }

  void follow_draws() {
    for (bool has_spread = true; std::exchange(has_spread, false);) {
      for (const Statement& statement : outline_.statements) {
        bool depends = statement.draws();
        for_each_atom(statement.antecedent, [&](const Term& atom, bool /*positive*/) {
          depends |= sightings_.at(atom.name).depends_on_draw;
        });
        for_each_atom(statement.consequent, [&](const Term& atom, bool /*positive*/) {
          if (depends) has_spread |= !std::exchange(sightings_.at(atom.name).depends_on_draw, true);
        });
      }
    }
  }

  // A declaration closes the world for all atoms of a state, or for none.
  bool is_closed(const std::string& name, const Sightings& seen) const {
    const auto found = states_of_model_.find({name, seen.atoms[0]->arguments.size()});
    if (found == states_of_model_.end()) return true;
    if (found->second->closed.empty()) return found->second->fallback.is_false();
    const auto closed = static_cast<std::size_t>(std::ranges::count_if(
        seen.in_run, [&](const History::Atom* atom) { return history_.is_closed(atom->term); }));
    if (closed == seen.in_run.size() || closed == 0) return closed == seen.in_run.size();
    throw Error(seen.atoms[0]->span,
                fmt::format("cannot convert {}: only some atoms of `{}` are closed-world",
                            seen.first_statement->title(), signature(*seen.atoms[0])),
                "let a `cwa` entry cover all of them, or none");
  }

  bool has_one_value_at_a_time(const Sightings& seen) const {
    std::vector<std::tuple<TermId, Tick, Tick>> ranges;
    for (const History::Atom* atom : seen.in_run) {
      const Values all = terms_.arguments(atom->term);
      std::vector<Value> key(all.begin(), all.end() - 1);
      std::ranges::transform(key, key.begin(), canonical);
      const TermId holder = terms_.make(terms_.functor(atom->term), key).as_term();
      history_.for_each_range(*atom, [&](const History::Range& range) {
        ranges.emplace_back(holder, range.from, range.to);
      });
    }
    std::ranges::sort(ranges);
    return std::ranges::adjacent_find(ranges, [](const auto& a, const auto& b) {
             return std::get<0>(a) == std::get<0>(b) && std::get<2>(a) > std::get<1>(b);
           }) == ranges.end();
  }

  std::string named_if_long(std::string sort, const std::string& state, std::size_t position,
                            Span span) {
    if (sort.size() <= longest_unnamed_sort) return sort;
    const auto [entry, is_new] = sort_names_.try_emplace(sort);
    if (is_new) {
      entry->second = claim(state != "|"    ? camel_case(state) + "Argument"
                            : position == 0 ? "BeforeBar"
                                            : "AfterBar",
                            taken_);
      states_.declarations.push_back(
          {span, wrapped(fmt::format("sort {} = {}", entry->second, sort), "  ")});
    }
    return entry->second;
  }

  Passage declare(const std::string& name, const Sightings& seen) {
    const Span span = seen.first_statement->span;
    const bool is_trusted = trusts_run_ && !seen.depends_on_draw;
    StateText state{seen.atoms[0]->arguments.size(), false, is_closed(name, seen)};
    Place whole{seen.atoms};
    for (const History::Atom* atom : seen.in_run) whole.in_run.push_back(atom->term);
    Places places(outline_, glossary_, terms_, is_trusted, states_.confined);
    std::vector<std::string> sorts;
    sorts.reserve(state.arity);
    for (std::size_t i = 0; i < state.arity; ++i) {
      sorts.push_back(named_if_long(places.sort_of(places.argument(whole, i)), name, i, span));
    }
    // A value does not tell instances apart, and so would not key their draws.
    state.is_valued = is_trusted && !seen.is_read_by_draw && !sorts.empty() &&
                      (sorts.back() == "real" || sorts.back() == "integer") && !seen.is_set_false &&
                      (state.is_closed || !seen.is_read_negated) && has_one_value_at_a_time(seen);
    std::string ending = state.is_closed ? "" : " open";
    if (state.is_valued) {
      ending = ": " + sorts.back();
      sorts.pop_back();
    }
    states_.by_name[name] = state;
    const std::string arguments = sorts.empty() ? "" : '(' + joined(sorts, ", ") + ')';
    const std::string description = name == "|" ? R"( "what the original writes as A|B" )" : "";
    return {span, wrapped("state " + name_text(name) + description + arguments + ending, "  ")};
  }

  const Outline& outline_;
  Glossary& glossary_;
  const Model& model_;
  const History& history_;
  Terms& terms_;
  bool trusts_run_;
  std::set<std::string> taken_;
  std::vector<std::string> names_;  ///< In the order of their first use.
  std::map<std::string, Sightings> sightings_;
  std::map<std::pair<std::string, std::size_t>, const State*> states_of_model_;
  std::map<std::string, std::string> sort_names_;
  States states_;
};

}  // namespace

States infer_states(const Outline& outline, Glossary& glossary, const Model& model,
                    const History& history, bool trusts_run) {
  return Inference(outline, glossary, model, history, trusts_run).run();
}

}  // namespace ensue::legacy::convert
