#include "engine/native/lower/blueprint.hpp"

#include "engine/native/kernel/schedule.hpp"
#include "engine/native/kernel/simplify.hpp"
#include "engine/native/kernel/slices.hpp"
#include "engine/native/lower/clauses.hpp"
#include "engine/native/lower/layouts.hpp"
#include "engine/native/lower/summaries.hpp"

namespace ensue::native {
namespace {

class Lowering {
 public:
  Lowering(World& world, const Timetable& timetable, const Variation& variation,
           Unrolling unrolling)
      : plan_(world.plan()),
        model_(world.model()),
        timetable_(timetable),
        expressions_(world, timetable.clock, variation, unrolling),
        algebra_(expressions_.algebra) {
    for (const std::uint32_t parameter : variation.parameters) {
      const Type type = type_of_value(model_.parameters[parameter].value);
      expressions_.varied_parameters.emplace(parameter, Lowered{type, varied(rep_of(type))});
    }
    if (variation.has_seeds) expressions_.seed = varied(Rep::integer);
    choose_layouts(expressions_, timetable);

    std::vector<std::vector<std::size_t>> delays(model_.states.size());
    for (const Rule& rule : model_.rules) {
      for (const Effect& effect : rule.effects)
        delays[effect.state].push_back(timing_of(rule).delay());
    }
    States states(expressions_, delays, blueprint_);
    add_inputs(states, variation.settings);
    add_definitions(states);
    for (const Rule& rule : model_.rules) {
      in_clause(rule, [&] { lower_rule(expressions_, states, rule, timing_of(rule)); });
    }
    algebra_.kernel().fault = states.close();
  }

  void add_outlets(const Observer& observer) {
    for (StateId state = 0; state < model_.states.size(); ++state) {
      if (plan_.constant[state] || !observer.follows(state)) continue;
      const ScopeId scope = expressions_.scope_of(*expressions_.layouts[state]);
      const std::vector<Lowered>& cells = expressions_.cells[state];
      for (std::size_t slot = 0; slot < cells.size(); ++slot) {
        add_outlet({state, cells[slot].type, slot, algebra_.kernel().scopes[scope].size},
                   cells[slot]);
      }
    }
  }

  void add_summary(ExprId id) {
    const Lowered summary = lower_summary(expressions_, timetable_.clock, id);
    if (summary.type == Type::term) throw Obstacle{model_[id].span, "it is no number"};
    add_outlet({none, summary.type, 0, 1}, summary);
  }

  void add_atom(const Readings::Atom& atom) {
    const Lowered value = atom.state == none ? algebra_.known(Value(), Type::truth)
                                             : expressions_.atom(atom.state, atom.arguments);
    add_outlet({none, value.type, 0, 1}, value);
  }

  Blueprint finish() {
    blueprint_.kernel = without_needless_lines(std::move(algebra_.kernel()));
    blueprint_.layouts = std::move(expressions_.layouts);
    return std::move(blueprint_);
  }

 private:
  StepTiming timing_of(const Rule& rule) const { return {rule.timing, timetable_.clock}; }

  NodeId varied(Rep rep) {
    return algebra_.load(root, blueprint_.varied.emplace_back(algebra_.array(root, rep)));
  }

  // Of a setting that varies, the timetable gives only the time.
  void add_inputs(States& states, std::span<const Setting* const> varying) {
    std::vector<const Input*> fixed;
    for (const Input& input : timetable_.inputs) {
      if (std::ranges::count(varying, input.source) == 0) fixed.push_back(&input);
    }
    for (const Setting* const setting : varying) {
      const auto input = std::ranges::find(timetable_.inputs, setting, &Input::source);
      if (std::ranges::count(timetable_.inputs, setting, &Input::source) != 1 ||
          has_own_times(*setting)) {
        throw Obstacle{setting->span, "it varies, and speaks at several times or none", setting};
      }
      const NodeId is_active = states.is_active(*input, timetable_.clock);
      in_clause(*setting, [&] { lower_setting(expressions_, states, *setting, is_active); });
    }
    states.open(fixed, timetable_.clock);
  }

  // Whether its times depend on its instances, or are cut into steps because it draws.
  bool has_own_times(const Setting& setting) const {
    const auto is_own = [&](ExprId id) {
      return id != none && !free_variables(model_, id).empty();
    };
    const auto is_clocked = [&](ExprId id) { return follows_clock(model_, id); };
    return setting.when == Setting::When::interval &&
           (std::ranges::any_of(std::array{setting.from, setting.to, setting.period}, is_own) ||
            std::ranges::any_of(expressions_of(setting), is_clocked));
  }

  void add_definitions(States& states) {
    open_memories(expressions_);
    std::vector<const Definition*> memories;
    for (const Graph::VertexId id : plan_.order) {
      const Graph::Vertex vertex = plan_.graph.vertices()[id];
      if (vertex.kind != Graph::Vertex::Kind::definition) continue;
      const Definition& definition = model_.definitions[vertex.index];
      const StateId state = definition.effects[0].state;
      if (model_.states[state].role == State::Role::memory) {
        memories.push_back(&definition);
      } else if (!plan_.constant[state]) {
        in_clause(definition, [&] { lower_definition(expressions_, states, definition); });
      }
    }
    for (const Definition* memory : memories)
      in_clause(*memory, [&] { lower_memory(expressions_, *memory); });
  }

  void add_outlet(Outlet outlet, const Lowered& value) {
    const std::array parts{value.value, value.unknown, value.absent, value.fault};
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (i > 0 && parts[i] == no) continue;
      const ArrayId array = algebra_.array(algebra_[parts[i]].scope, algebra_[parts[i]].rep);
      outlet.outputs[i] = algebra_.kernel().outputs.size();
      algebra_.kernel().outputs.push_back({parts[i], array});
    }
    blueprint_.outlets.push_back(outlet);
  }

  const Plan& plan_;
  const Model& model_;
  const Timetable& timetable_;
  Expressions expressions_;
  Algebra& algebra_;
  Blueprint blueprint_;
};

Blueprint lower_with(World& world, const Timetable& timetable, const Variation& variation,
                     absl::FunctionRef<void(Lowering&)> add_outlets) {
  const auto lower = [&](Unrolling unrolling) {
    Lowering lowering(world, timetable, variation, unrolling);
    add_outlets(lowering);
    return lowering.finish();
  };
  try {
    return lower(Unrolling::generous);
  } catch (const Bloated&) {
    return lower(Unrolling::sparing);
  }
}

}  // namespace

Blueprint lower_model(World& world, const Timetable& timetable, const Observer* observer,
                      std::span<const ExprId> summaries) {
  Blueprint blueprint = lower_with(world, timetable, {}, [&](Lowering& lowering) {
    if (observer != nullptr) lowering.add_outlets(*observer);
    for (const ExprId summary : summaries) lowering.add_summary(summary);
  });
  blueprint.kernel = with_sliced_rows(std::move(blueprint.kernel));
  schedule(blueprint.kernel);
  return blueprint;
}

Blueprint lower_runs(World& world, const Timetable& timetable, const Variation& variation,
                     const Readings& readings) {
  return lower_with(world, timetable, variation, [&](Lowering& lowering) {
    for (const ExprId summary : readings.summaries) lowering.add_summary(summary);
    for (const Readings::Atom& atom : readings.atoms) lowering.add_atom(atom);
  });
}

}  // namespace ensue::native
