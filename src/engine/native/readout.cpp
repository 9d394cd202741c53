#include "engine/native/readout.hpp"

#include "engine/events/reporter.hpp"

namespace ensue::native {

Readout::Readout(const World& world, const Blueprint& blueprint, const Memory& memory,
                 Observer& observer)
    : world_(world), blueprint_(blueprint), memory_(memory), observer_(observer) {
  for (const Outlet& outlet : blueprint.outlets) {
    if (outlet.state == none) continue;
    const State& state = world.model().states[outlet.state];
    Tap& tap = taps_.emplace_back(Tap{&outlet, {}});
    tap.atoms.reserve(outlet.size);
    for (std::uint32_t i = 0; i < outlet.size; ++i) tap.atoms.push_back({i, none, state.fallback});
  }
}

Word output_at(const Kernel& kernel, const Memory& memory, std::uint32_t place,
               std::size_t position) {
  if (place == nothing) return 0;
  const Store& store = kernel.outputs[place];
  return memory.get(store.array, kernel.nodes[store.value].scope == root ? 0 : position);
}

Value value_at(const Kernel& kernel, const Memory& memory, const Outlet& outlet,
               std::size_t position) {
  const auto output = [&](std::uint32_t place) {
    return output_at(kernel, memory, place, position);
  };
  const auto [value, unknown, absent, fault] = outlet.outputs;
  // Whoever meets a failure here computes it again, so its cause does not matter.
  if (output(fault) != 0) return Value::fault(Fault::no_value, 0);
  if (output(absent) != 0) return Value::absent(0);
  if (output(unknown) != 0) return {};
  const Word word = output(value);
  switch (outlet.type) {
    case Type::truth: return Value::truth(word != 0);
    case Type::integer: return Value::integer(static_cast<std::int64_t>(word));
    case Type::real: return canonical(Value::real(std::bit_cast<double>(word)));
    default: return Value::term(static_cast<TermId>(word));
  }
}

std::vector<Value> Readout::summaries() const {
  std::vector<Value> values;
  for (const Outlet& outlet : std::span(blueprint_.outlets).subspan(taps_.size())) {
    values.push_back(value_at(blueprint_.kernel, memory_, outlet, 0));
  }
  return values;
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
      const Value value = value_at(blueprint_.kernel, memory_, *tap.outlet, atom.position);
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
