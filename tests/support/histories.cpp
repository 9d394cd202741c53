#include "support/histories.hpp"

#include <algorithm>
#include <stdexcept>

namespace ensue::testing {

Histories::Histories(const Plan& plan, const RunOptions& options) : model_(plan.model) {
  simulate(plan, options, *this);
}

bool Histories::follows(StateId state) const {
  return model_.states[state].role != State::Role::memory;
}

ColumnId Histories::column(StateId state, Values arguments) {
  const auto [entry, is_new] = by_name_.try_emplace(
      model_.terms.text(model_.states[state].name, arguments), columns_.size());
  if (is_new) {
    const Value fallback = model_.fallback(state, arguments);
    columns_.push_back({fallback, fallback, {{clock_.start, fallback}}});
  }
  return entry->second;
}

void Histories::clear() {
  for (Column& column : columns_) column.current = column.fallback;
}

void Histories::hold(Tick from, Tick /*to*/) {
  for (auto& [fallback, current, changes] : columns_) {
    if (changes.back().second == current) continue;
    if (changes.back().first == from) changes.pop_back();
    changes.emplace_back(from, current);
  }
}

Histories::Changes Histories::changes_of(const std::string& atom) const {
  if (const auto found = by_name_.find(atom); found != by_name_.end()) {
    return columns_[found->second].changes;
  }
  const Symbol name = model_.terms.symbol(atom.substr(0, atom.find('(')));
  const auto state = std::ranges::find(model_.states, name, &State::name);
  if (state == model_.states.end()) throw std::invalid_argument("there is no atom " + atom);
  return {{clock_.start, state->fallback}};
}

std::string Histories::spelling(Value value) const {
  if (value.is(Kind::truth)) return value.is_true() ? "true" : "false";
  return value.is_definite() ? model_.terms.text(value) : "none";
}

std::string Histories::text(const std::string& atom) const {
  std::string text;
  for (const auto& [from, value] : changes_of(atom)) {
    text += (text.empty() ? "" : ", " + clock_.text(from) + ' ') + spelling(value);
  }
  return text;
}

std::string Histories::text_at(const std::string& atom, double time) const {
  Value held;
  for (const auto& [from, value] : changes_of(atom)) {
    if (clock_.real(from) <= time) held = value;
  }
  return spelling(held);
}

std::map<std::string, std::string> Histories::all() const {
  std::map<std::string, std::string> texts;
  for (const auto& [atom, id] : by_name_) {
    const Column& column = columns_[id];
    if (column.changes != Changes{{clock_.start, column.fallback}}) texts[atom] = text(atom);
  }
  return texts;
}

}  // namespace ensue::testing
