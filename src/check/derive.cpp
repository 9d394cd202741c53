#include "check/derive.hpp"

#include <fmt/core.h>

#include "check/judge.hpp"
#include "engine/simulate.hpp"

namespace ensue {
namespace {

void note_reads(const Model& model, ExprId expression, std::vector<bool>& states) {
  walk(model, expression, [&](ExprId id) {
    if (reads_state(model[id].op)) states[model[id].ref] = true;
  });
}

// By state: whether it is wanted, or read by the definition of a needed state that is not covered.
std::vector<bool> needed_states(const Trace& trace) {
  const Model& model = trace.model();
  std::vector<bool> needed(model.states.size());
  for (StateId state = 0; state < needed.size(); ++state) needed[state] = trace.wants(state);
  for (std::vector<bool> before; before != needed;) {
    before = needed;
    for (const Definition& definition : model.definitions) {
      const Effect& effect = definition.effects[0];
      if (needed[effect.state] && !trace.covers[effect.state]) {
        note_reads(model, effect.value, needed);
      }
    }
  }
  return needed;
}

// One step of the model, with nothing in it but these facts and what they read, gives them. A state
// that no rule sets looks constant, but here its values are in the trace.
void add_facts(Trace& trace, const Plan& plan, const std::vector<bool>& facts) {
  Model still = plan.model;
  still.rules.clear();
  still.end = still.start + still.step;
  std::vector<bool> needed = facts;
  const auto is_needed = [&](const Clause& clause) {
    return std::ranges::any_of(clause.effects,
                               [&](const Effect& effect) { return needed[effect.state]; });
  };
  const auto need_inputs = [&](const Clause& clause) {
    if (!is_needed(clause)) return;
    for (const ExprId id : expressions_of(clause)) note_reads(still, id, needed);
  };
  for (std::vector<bool> before; before != needed;) {
    before = needed;
    std::ranges::for_each(still.settings, need_inputs);
    std::ranges::for_each(still.definitions, need_inputs);
  }
  std::erase_if(still.settings, [&](const Setting& setting) {
    return setting.when != Setting::When::throughout || !is_needed(setting);
  });
  std::erase_if(still.definitions, std::not_fn(is_needed));
  Trace first_step(plan.model, facts);
  TraceKeeper keeper(still, first_step);
  simulate(Plan(still), {.engine = Engine::events}, keeper);
  for (StateId state = 0; state < facts.size(); ++state) {
    for (const Column* fact : first_step.columns_of(state)) {
      const Values stored = plan.model.terms.arguments(fact->atom());
      trace.column(state, std::vector(stored.begin(), stored.end()))
          .set(trace.clock.start, fact->value(fact->size() - 1));
    }
    if (facts[state]) trace.covers[state] = true;
  }
}

class Deriver {
 public:
  Deriver(Trace& trace, const Plan& plan, const std::vector<bool>& missing)
      : model_(plan.model),
        trace_(trace),
        evidence_{[&](std::uint32_t) -> const Trace& { return trace; }},
        compiler_(model_),
        timeline_(model_, evidence_, nullptr, trace.clock.ticks_per_unit),
        judge_(compiler_, timeline_, {}, {}) {
    compiler_.is_growing = missing;
    for (const Graph::VertexId vertex : plan.order) {
      if (plan.graph.vertices()[vertex].kind != Graph::Vertex::Kind::definition) continue;
      const Clause& definition = plan.graph.clause(vertex);
      if (missing[definition.effects[0].state]) add_instances(definition);
    }
  }

  void run() {
    const checking::View& view = timeline_.view(none);
    const checking::Grid steps = view.steps();
    std::int64_t step = 0;
    for (checking::Position time = view.period.from; time < view.period.to;) {
      checking::Position horizon = view.period.to;
      judge_.here = {time, &horizon};
      for (const Instance& instance : present_) compute(instance, time);
      if (!memories_.empty() && step + 1 < steps.size && steps[step] == time) {
        ++step;
        for (const Instance& instance : memories_) compute(instance, steps[step]);
      }
      time = !memories_.empty() && steps[step] > time ? std::min(horizon, steps[step]) : horizon;
    }
  }

 private:
  struct Instance {
    const Clause* definition;
    std::vector<Value> values;
    Column* column;
  };

  void bind(const Instance& instance) {
    for (std::size_t i = 0; i < instance.values.size(); ++i) {
      judge_[instance.definition->variables[i]] = instance.values[i];
    }
  }

  void add_instances(const Clause& definition) {
    const Effect& effect = definition.effects[0];
    std::vector<SortId> sorts;
    sorts.reserve(definition.variables.size());
    for (const VariableId id : definition.variables) sorts.push_back(model_.variables[id].sort);
    trace_.covers[effect.state] = true;
    for (std::size_t i = 0; i < model_.sorts.count(sorts); ++i) {
      Instance instance{&definition, model_.sorts.tuple(sorts, i), nullptr};
      bind(instance);
      std::vector<Value> arguments;
      arguments.reserve(effect.arguments.size());
      for (const ExprId argument : effect.arguments) arguments.push_back(judge_.argument(argument));
      instance.column = &trace_.column(effect.state, arguments);
      const bool is_memory = model_.states[effect.state].role == State::Role::memory;
      (is_memory ? memories_ : present_).push_back(std::move(instance));
    }
  }

  void compute(const Instance& instance, checking::Position from) {
    bind(instance);
    const Value value = judge_.argument(instance.definition->effects[0].value);
    if (value.is(Kind::fault) && value.cause() != Fault::no_value) {
      Diagnostic error = describe(model_, value);
      error.message.insert(0, fmt::format("at time {}, ", timeline_.time(judge_.here.time).text()));
      throw Error(std::move(error));
    }
    instance.column->set(from / 2, value);
  }

  const Model& model_;
  Trace& trace_;
  Evidence evidence_;
  checking::Compiler compiler_;
  checking::Timeline timeline_;
  checking::Judge judge_;
  std::vector<Instance> present_;
  std::vector<Instance> memories_;
};

}  // namespace

bool want_inputs(const Trace& trace, std::vector<bool>& wanted) {
  std::vector<bool> needed = needed_states(trace);
  for (StateId state = 0; state < needed.size(); ++state) {
    if (trace.model().states[state].role == State::Role::memory) needed[state] = false;
  }
  return std::exchange(wanted, needed) != needed;
}

void derive_missing(Trace& trace) {
  const Model& model = trace.model();
  const std::vector<bool> needed = needed_states(trace);
  std::vector<bool> facts(needed.size());
  std::vector<bool> defined(needed.size());
  for (StateId state = 0; state < needed.size(); ++state) {
    const bool is_missing = needed[state] && !trace.covers[state];
    (model.states[state].role == State::Role::declared ? facts : defined)[state] = is_missing;
  }
  const auto has_any = [](const std::vector<bool>& set) {
    return std::ranges::count(set, true) > 0;
  };
  if (!has_any(facts) && !has_any(defined)) return;
  const Plan plan(model);
  if (has_any(facts)) add_facts(trace, plan, facts);
  if (has_any(defined)) Deriver(trace, plan, defined).run();
}

}  // namespace ensue
