#include "engine/native/readout.hpp"

#include "engine/events/reporter.hpp"

namespace ensue::native {

Readout::Readout(const World& world, const Blueprint& blueprint, const Memory& memory,
                 Observer& observer)
    : world_(world), blueprint_(blueprint), memory_(memory), observer_(observer) {
  for (const Outlet& outlet : blueprint.outlets) {
    const State& state = world.model().states[outlet.state];
    Tap& tap = taps_.emplace_back(Tap{&outlet, state.type, {}});
    tap.atoms.reserve(outlet.size);
    for (std::uint32_t i = 0; i < outlet.size; ++i) tap.atoms.push_back({i, none, state.fallback});
  }
}

inline Word Readout::output(std::uint32_t place, std::size_t position) const {
  if (place == nothing) return 0;
  const Store& store = blueprint_.kernel.outputs[place];
  return memory_.get(store.array,
                     blueprint_.kernel.nodes[store.value].scope == root ? 0 : position);
}

inline Value Readout::value_of(const Tap& tap, std::size_t position) const {
  const auto [value, unknown, absent, fault] = tap.outlet->outputs;
  // Only a memory can hold a failure, and only a replay looks at one. Its cause does not matter.
  if (output(fault, position) != 0) return Value::fault(Fault::no_value, 0);
  if (output(absent, position) != 0) return Value::absent(0);
  if (output(unknown, position) != 0) return {};
  const Word word = output(value, position);
  switch (tap.type) {
    case Type::truth: return Value::truth(word != 0);
    case Type::integer: return Value::integer(static_cast<std::int64_t>(word));
    case Type::real: return canonical(Value::real(std::bit_cast<double>(word)));
    default: return Value::term(static_cast<TermId>(word));
  }
}

void Readout::report() {
  if (!std::exchange(has_begun_, true)) {
    observer_.clear();
    report_constants(world_, observer_);
  }
  for (Tap& tap : taps_) {
    const StateId state = tap.outlet->state;
    std::size_t kept = 0;
    for (Atom atom : tap.atoms) {
      const Value value = value_of(tap, atom.position);
      if (value != std::exchange(atom.last, value)) {
        if (atom.column == none) {
          const Tuple arguments =
              blueprint_.layouts[state]->atom(tap.outlet->first + atom.position);
          atom.column = observer_.column(state, arguments);
        }
        if (atom.column == none) continue;
        observer_.set(atom.column, value);
      }
      tap.atoms[kept++] = atom;
    }
    tap.atoms.resize(kept);
  }
}

}  // namespace ensue::native
