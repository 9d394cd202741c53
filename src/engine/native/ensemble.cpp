#include "engine/native/ensemble.hpp"

#include "engine/native/feeder.hpp"
#include "engine/native/kernel/schedule.hpp"
#include "engine/native/kernel/spread.hpp"
#include "engine/native/readout.hpp"

namespace ensue::native {
namespace {

// What differs from run to run is not constant, and so becomes code.
void mark_varying(Plan& plan, Variation& variation) {
  const Model& model = plan.model;
  std::vector<Graph::VertexId> sources;
  for (const Graph::VertexId vertex : plan.order) {
    bool varies = false;
    for (const ExprId expression : expressions_of(plan.graph.clause(vertex))) {
      walk(model, expression, [&](ExprId id) {
        varies |= variation.has(model[id]) || (variation.has_seeds && is_draw(model[id].op));
      });
    }
    if (varies) sources.push_back(vertex);
  }
  const std::vector<bool> varying = plan.graph.downstream_of(sources);
  for (Graph::VertexId vertex = 0; vertex < varying.size(); ++vertex) {
    if (!varying[vertex]) continue;
    plan.constant[vertex] = false;
    const auto [kind, index] = plan.graph.vertices()[vertex];
    if (kind == Graph::Vertex::Kind::state) plan.fixed[vertex] = false;
    if (kind != Graph::Vertex::Kind::setting) continue;
    const Setting& setting = model.settings[index];
    variation.settings.push_back(&setting);
    for (const ExprId expression : expressions_of(setting)) {
      walk(model, expression, [&](ExprId id) {
        if (reads_state(model[id].op) && varying[model[id].ref]) {
          throw Obstacle{model[id].span, "it reads a fact that differs between the runs", &setting};
        }
      });
    }
  }
}

}  // namespace

std::vector<bool> timing_parameters(const Model& model) {
  std::vector<bool> is_timing(model.parameters.size());
  for (const Setting& setting : model.settings) {
    for (const ExprId time : {setting.from, setting.to, setting.period}) {
      if (time == none) continue;
      walk(model, time, [&](ExprId id) {
        if (model[id].op == Op::parameter) is_timing[model[id].ref] = true;
      });
    }
  }
  return is_timing;
}

Ensemble::Ensemble(const Model& model, Variation variation, std::uint64_t seed,
                   std::size_t most_lanes, unsigned threads)
    : model_(model), variation_(std::move(variation)) {
  Plan plan(model);
  mark_varying(plan, variation_);
  if (std::optional<Obstacle> obstacle = lockstep_obstacle(plan)) throw std::move(*obstacle);
  World world(plan, seed);
  blueprint_ = lower_runs(world, ensue::prepare(world), variation_);
  Kernel& kernel = blueprint_.kernel;
  if (can_spread(kernel)) {
    lanes_ = most_lanes;
    kernel = spread(std::move(kernel), blueprint_.varied, lanes_);
  }
  schedule(kernel);
  program_ = compile(kernel, threads);
  prepared_.resize(lanes_ * blueprint_.varied.size());
}

void Ensemble::prepare(std::size_t lane, Values values, std::uint64_t seed) {
  Word* word = prepared_.data() + (lane * blueprint_.varied.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    *word++ = word_of(values[i], type_of_value(model_.parameters[variation_.parameters[i]].value));
  }
  if (variation_.has_seeds) *word = seed;
}

void Ensemble::run() {
  Memory& memory = memory_.emplace(blueprint_.kernel);
  const Word* word = prepared_.data();
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    for (const ArrayId array : blueprint_.varied) memory.set(array, lane, *word++);
  }
  Feeder feeder(blueprint_, memory);
  has_stopped_ = false;
  for (std::int64_t step = 0; step < blueprint_.kernel.steps && !has_stopped_;) {
    has_stopped_ = !feeder.advance(step);
    const std::int64_t stop = std::min(blueprint_.kernel.steps, feeder.next_change());
    has_stopped_ =
        has_stopped_ || program_->run(memory.data(), std::exchange(step, stop), stop) < stop;
  }
}

bool Ensemble::read(std::size_t lane, std::span<Value> results) const {
  const Kernel& kernel = blueprint_.kernel;
  if (has_stopped_ ||
      (lanes_ > 1 && output_at(kernel, *memory_, kernel.outputs.size() - 1, lane) != 0)) {
    return false;
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = value_at(kernel, *memory_, blueprint_.outlets[i], lane);
    if (results[i].is_failure()) return false;
  }
  return true;
}

}  // namespace ensue::native
