#include "engine/choice.hpp"

#include "engine/native/lower/expressions.hpp"
#include "engine/native/native.hpp"

namespace ensue {
namespace {

constexpr double between_reports = 1.5e6;
constexpr double compiling_a_node = 40e3;
constexpr double lowering_an_atom = 30;
constexpr double many_atoms = 20'000;
/// A state of several arguments is taken to be a network with this many edges for each element.
constexpr double usual_degree = 8;

double atoms_of(const Model& model, const State& state) {
  double largest = 1;
  double all = 1;
  for (const SortId sort : state.arguments) {
    largest = std::max(largest, static_cast<double>(model.sorts[sort].size));
    all *= static_cast<double>(model.sorts[sort].size);
  }
  return std::min(all, largest * usual_degree);
}

// By state: whether a rule draws for it anew in each step.
std::vector<bool> find_drawn_states(const Model& model) {
  std::vector<bool> is_drawn(model.states.size());
  for (const Rule& rule : model.rules) {
    bool draws = false;
    for (const ExprId expression : expressions_of(rule)) {
      walk(model, expression, [&](ExprId id) {
        draws = draws || model[id].op == Op::draw || model[id].op == Op::normal_draw;
      });
    }
    for (const Effect& effect : rule.effects)
      is_drawn[effect.state] = is_drawn[effect.state] || draws;
  }
  return is_drawn;
}

}  // namespace

bool is_large_and_restless(const Plan& plan) {
  const std::vector<bool> is_drawn = find_drawn_states(plan.model);
  double atoms = 0;
  for (StateId id = 0; id < plan.model.states.size(); ++id) {
    const State& state = plan.model.states[id];
    const double its = atoms_of(plan.model, state);
    if (!plan.constant[id] && (state.type == Type::real || is_drawn[id]) &&
        its > static_cast<double>(native::Unrolling::generous))
      atoms += its;
  }
  return atoms >= many_atoms;
}

double time_left_on_events(std::size_t progress_reports, double share_done) {
  return between_reports * static_cast<double>(progress_reports) * (1 - share_done) / share_done;
}

double least_native_time(const Plan& plan) {
  double atoms = 0;
  for (const State& state : plan.model.states) atoms += atoms_of(plan.model, state);
  const double steps = ((plan.model.end - plan.model.start) / plan.model.step).real();
  return starting_llvm + (atoms * lowering_an_atom) + steps;
}

double compiling_time(const native::Kernel& kernel) {
  return starting_llvm + (static_cast<double>(kernel.weight) * compiling_a_node);
}

double native_time(const native::Kernel& kernel) {
  return compiling_time(kernel) +
         (static_cast<double>(kernel.steps) * native::cost_of_step(kernel));
}

}  // namespace ensue
