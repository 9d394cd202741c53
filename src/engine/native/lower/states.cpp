#include "engine/native/lower/states.hpp"

#include "engine/native/kernel/bounds.hpp"

namespace ensue::native {
namespace {

/// An input that repeats faster than this is counted in the kernel, which then need not stop.
constexpr std::int64_t longest_counted_period = 200;
constexpr std::size_t most_counted_assignments = 16;

Feed feed_of(const Input& input, const Clock& clock) {
  const auto steps = [&](Tick ticks) {
    if (ticks % clock.step == 0) return ticks / clock.step;
    throw Obstacle{input.source->span, "it begins or ends between two steps", input.source};
  };
  const bool lasts = input.period == 0 && input.to >= clock.end;
  return {steps(input.from - clock.start), lasts ? clock.steps() : steps(input.to - clock.start),
          steps(input.period)};
}

Bounds bounds_of_values(const Model& model, const State& state) {
  const Sort& sort = model.sorts[state.values];
  if (state.type == Type::truth || !sort.is_finite()) return {};
  if (sort.shape == Sort::Shape::range) {
    return {static_cast<double>(sort.first),
            static_cast<double>(sort.first) + static_cast<double>(sort.size)};
  }
  Words words;
  words.reserve(sort.elements.size());
  for (const Value element : sort.elements) words.push_back(word_of(element, state.type));
  return bounds_of_words(rep_of(state.type), words);
}

// As a line takes them.
template <class Number>
Words shortened(LongVector<Number> firsts, Word otherwise) {
  if (firsts.empty()) return {otherwise};
  if (std::ranges::count(firsts, firsts[0]) == std::ssize(firsts)) return {firsts[0]};
  return {firsts.begin(), firsts.end()};
}

bool is_initial(const Feed& feed) { return feed.from == 0 && feed.to == 1 && feed.period == 0; }

}  // namespace

States::States(Expressions& expressions, const std::vector<std::vector<std::size_t>>& delays,
               Blueprint& blueprint)
    : expressions_(expressions),
      algebra_(expressions.algebra),
      model_(expressions.model),
      blueprint_(blueprint),
      slots_(model_.states.size()) {
  for (StateId state = 0; state < slots_.size(); ++state) {
    const std::optional<Layout>& layout = expressions.layouts[state];
    if (!layout || model_.states[state].role != State::Role::declared) continue;
    Slot slot;
    for (const std::size_t delay : delays[state]) slot.deliveries[delay];
    slot.is_direct =
        slot.deliveries.size() <= 1 &&
        (!model_.states[state].persistent || delays[state].empty() || delays[state][0] == 1);
    slots_[state].assign(expressions_.is_unrolled(*layout) ? layout->size() : 1, slot);
    expressions.cells[state].resize(slots_[state].size());
  }
}

NodeId States::is_active(const Input& input, const Clock& clock) {
  return is_active(feed_of(input, clock));
}

void States::give(StateId state, std::size_t slot, Claim claim) {
  slots_[state][slot].is_direct = false;
  slots_[state][slot].given.push_back(claim);
}

template <class Visit>
void States::for_each_atom(const Input& input, const Visit& visit) {
  const auto visit_at = [&](StateId state, std::size_t place, Value value) {
    const bool is_unrolled = expressions_.is_unrolled(*expressions_.layouts[state]);
    visit(state, slots_[state][is_unrolled ? place : 0], is_unrolled ? 0 : place, value);
  };
  for (const auto& [atom, value] : input.assignments) {
    const Values arguments = expressions_.world.relation(atom.state).rows()[atom.row];
    visit_at(atom.state, expressions_.layouts[atom.state]->position(arguments), value);
  }
  for (const AtomList& atoms : input.lists) {
    const Layout& layout = *expressions_.layouts[atoms.state];
    const Words places = layout.positions(layout.ranks_of(atoms));
    for (std::size_t i = 0; i < places.size(); ++i)
      visit_at(atoms.state, places[i], atoms.value(i));
  }
}

void States::open(std::span<const Input* const> inputs, const Clock& clock) {
  for (const Input* const input : inputs) {
    if (is_initial(feed_of(*input, clock))) continue;
    for_each_atom(*input, [](StateId, Slot& slot, std::size_t, Value) { slot.is_direct = false; });
  }
  for (const Input* const input : inputs) add_input(*input, feed_of(*input, clock));
  for (StateId state = 0; state < slots_.size(); ++state) {
    for (std::size_t number = 0; number < slots_[state].size(); ++number) {
      slots_[state][number].is_direct ? open_direct(state, number) : open_merged(state, number);
    }
  }
}

NodeId States::is_active(const Feed& feed) {
  if (feed.period == 0) {
    return algebra_.both(algebra_.at_most(algebra_.integer(feed.from), algebra_.step()),
                         algebra_.less(algebra_.step(), algebra_.integer(feed.to)));
  }
  const std::int64_t first = feed.from > 0 ? -feed.from : -feed.from % feed.period;
  const NodeId phase = algebra_.line(root, Rep::integer, 1, {static_cast<Word>(first)}, 0);
  const NodeId next = algebra_.make(Code::add, phase, algebra_.integer(1));
  const NodeId zero = algebra_.integer(0);
  algebra_.feed(phase,
                algebra_.select(algebra_.equal(next, algebra_.integer(feed.period)), zero, next));
  return algebra_.both(first < 0 ? algebra_.at_most(zero, phase) : yes,
                       algebra_.less(phase, algebra_.integer(feed.to - feed.from)));
}

void States::add_input(const Input& input, Feed feed) {
  const bool is_fast = feed.period == 0
                           ? feed.from <= 0 && feed.to >= algebra_.kernel().steps
                           : feed.period <= longest_counted_period && input.lists.empty() &&
                                 input.assignments.size() <= most_counted_assignments;
  const NodeId is_on = is_fast ? is_active(feed) : nothing;
  for_each_atom(input, [&](StateId id, Slot& slot, std::size_t position, Value value) {
    const State& state = model_.states[id];
    const Layout& layout = *expressions_.layouts[id];
    const Word word = word_of(value, state.type);
    if (slot.is_direct) {
      if (slot.is_set.empty()) {
        slot.is_set.resize(expressions_.is_unrolled(layout) ? 1 : layout.size());
        slot.firsts.resize(slot.is_set.size(), word_of(state.fallback, state.type));
      }
      if (std::exchange(slot.is_set[position], 1) == 1 && slot.firsts[position] != word) fail(yes);
      slot.firsts[position] = word;
      return;
    }
    if (is_fast && expressions_.is_unrolled(layout)) {
      slot.given.push_back({is_on, algebra_.known(value, state.type).value});
      return;
    }
    if (slot.socket == nothing) {
      const ScopeId scope = expressions_.scope_of(layout);
      slot.socket = blueprint_.sockets.size();
      blueprint_.sockets.push_back(
          {algebra_.array(scope, Rep::flag), algebra_.array(scope, rep_of(state.type)),
           algebra_.kernel().scopes[scope].size, word_of(state.fallback, state.type), false});
    }
    feed.plugs.push_back({slot.socket, static_cast<std::uint32_t>(position), word});
  });
  if (!feed.plugs.empty()) blueprint_.feeds.push_back(std::move(feed));
}

Claim States::fallback_of(const State& state) {
  return {state.fallback.is_definite() ? yes : no,
          algebra_.known(state.fallback, state.type).value};
}

Claim States::settled(Claim claim, Claim otherwise) {
  if (claim.on == no) return otherwise;
  if (otherwise.on == no) return claim;
  return {algebra_.either(claim.on, otherwise.on),
          algebra_.select(claim.on, claim.value, otherwise.value)};
}

Claim States::merged(Claim a, Claim b) {
  if (a.on != no && b.on != no) {
    fail(algebra_.unless(algebra_.both(a.on, b.on), algebra_.equal(a.value, b.value)));
  }
  return settled(b, a);
}

void States::set_cell(StateId state, std::size_t number, Claim held) {
  const Type type = model_.states[state].type;
  expressions_.cells[state][number] = algebra_.given(
      {.type = type, .value = nothing, .unknown = algebra_.flip(held.on)}, {type, held.value});
}

void States::open_direct(StateId state, std::size_t number) {
  const State& declared = model_.states[state];
  const ScopeId scope = expressions_.scope_of(*expressions_.layouts[state]);
  const Word idle = word_of(declared.fallback, declared.type);
  Words is_set = shortened(std::move(slots_[state][number].is_set), 0);
  Words values = shortened(std::move(slots_[state][number].firsts), idle);
  auto& deliveries = slots_[state][number].deliveries;
  auto& [delay, delivery] =
      *deliveries.try_emplace(deliveries.empty() ? 1 : deliveries.begin()->first).first;
  delivery.lines = {declared.fallback.is_definite()
                        ? yes
                        : algebra_.line(scope, Rep::flag, delay, std::move(is_set), 0),
                    algebra_.line(scope, rep_of(declared.type), delay, std::move(values), idle,
                                  bounds_of_values(model_, declared))};
  set_cell(state, number, delivery.lines);
}

void States::open_merged(StateId state, std::size_t number) {
  const State& declared = model_.states[state];
  const ScopeId scope = expressions_.scope_of(*expressions_.layouts[state]);
  const Rep rep = rep_of(declared.type);
  const Claim fallback = fallback_of(declared);
  Slot& slot = slots_[state][number];
  Claim all;
  if (slot.socket != nothing) {
    Socket& socket = blueprint_.sockets[slot.socket];
    all = {algebra_.load(scope, socket.on), algebra_.load(scope, socket.value)};
    if (slot.deliveries.empty() && slot.given.empty()) {
      socket.keeps = declared.persistent;
      set_cell(state, number, {algebra_.either(all.on, fallback.on), all.value});
      return;
    }
  }
  for (const Claim& given : slot.given) all = merged(all, given);
  for (auto& [delay, delivery] : slot.deliveries) {
    delivery.lines = {algebra_.line(scope, Rep::flag, delay, {0}, 0),
                      algebra_.line(scope, rep, delay, {0}, 0)};
    all = merged(all, delivery.lines);
  }
  if (!declared.persistent) return set_cell(state, number, settled(all, fallback));
  const Claim before{fallback.on == yes ? yes : algebra_.line(scope, Rep::flag, 1, {0}, 0),
                     algebra_.line(scope, rep, 1, {*algebra_.word_of(fallback.value)}, 0)};
  all = settled(all, before);
  if (before.on != yes) algebra_.feed(before.on, all.on);
  algebra_.feed(before.value, all.value);
  set_cell(state, number, all);
}

void States::claim(StateId state, std::size_t slot, std::size_t delay, Claim claim) {
  Claim& claimed = slots_[state][slot].deliveries.at(delay).claimed;
  claimed = merged(claimed, claim);
}

void States::fail(NodeId flag) {
  NodeId& known = faults_.try_emplace(algebra_[flag].scope, no).first->second;
  known = algebra_.either(known, flag);
}

NodeId States::close() {
  for (StateId state = 0; state < slots_.size(); ++state) {
    const State& declared = model_.states[state];
    for (const Slot& slot : slots_[state]) {
      for (const auto& [delay, delivery] : slot.deliveries) {
        const bool keeps = slot.is_direct && declared.persistent;
        Claim otherwise = keeps ? delivery.lines : fallback_of(declared);
        if (!slot.is_direct) otherwise.on = no;
        const Claim fed = settled(delivery.claimed, otherwise);
        if (delivery.lines.on != yes) algebra_.feed(delivery.lines.on, fed.on);
        algebra_.feed(delivery.lines.value, fed.value);
      }
    }
  }
  NodeId fault = no;
  for (const auto& [scope, flag] : faults_) {
    fault = algebra_.either(fault, algebra_.anywhere(flag));
  }
  return fault;
}

}  // namespace ensue::native
