#include "engine/native/ensemble.hpp"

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

// Several vectors hide the wait for each other's results. A large kernel has work enough for that,
// and would only take longer to compile.
std::size_t lanes_that_fit(const Kernel& kernel, std::size_t most_lanes) {
  constexpr std::size_t most_weight = 8'000;
  const std::size_t wanted = std::min(most_weight / kernel.weight, most_lanes);
  return std::clamp(std::bit_floor(wanted), lanes, most_resident);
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

Ensemble::Ensemble(const Model& model, Variation variation, const Readings& readings,
                   std::uint64_t seed, std::size_t most_lanes)
    : model_(model), variation_(std::move(variation)) {
  Plan plan(model);
  mark_varying(plan, variation_);
  if (const std::optional<Obstacle> obstacle = lockstep_obstacle(plan)) throw Obstacle(*obstacle);
  World world(plan, seed);
  const Timetable timetable = prepare_with_lists(world);
  clock_ = timetable.clock;
  blueprint_ = lower_runs(world, timetable, variation_, readings);
  Kernel& kernel = blueprint_.kernel;
  if (can_spread(kernel)) {
    lanes_ = lanes_that_fit(kernel, most_lanes);
    kernel = spread(std::move(kernel), blueprint_.varied, lanes_);
  }
  schedule(kernel);
  prepared_.resize(lanes_ * blueprint_.varied.size());
}

void Ensemble::prepare(std::size_t lane, Values values, std::uint64_t seed) {
  Word* word = prepared_.data() + (lane * blueprint_.varied.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    *word++ = word_of(values[i], type_of_value(model_.parameters[variation_.parameters[i]].value));
  }
  if (variation_.has_seeds) *word = seed;
}

void Ensemble::start(unsigned threads) {
  if (!program_) program_ = compile(kernel(), threads);
  Memory& memory = memory_.emplace(kernel());
  const Word* word = prepared_.data();
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    for (const ArrayId array : blueprint_.varied) memory.set(array, lane, *word++);
  }
  feeder_.emplace(blueprint_, memory);
  next_step_ = 0;
  has_stopped_ = false;
}

void Ensemble::run_through(std::int64_t step) {
  while (next_step_ <= step && !has_stopped_) {
    has_stopped_ = !feeder_->advance(next_step_);
    if (has_stopped_) return;
    const std::int64_t stop = std::min(step + 1, feeder_->next_change());
    has_stopped_ = program_->run(memory_->data(), std::exchange(next_step_, stop), stop) < stop;
  }
}

bool Ensemble::is_sound(std::size_t lane) const {
  return !has_stopped_ &&
         (lanes_ == 1 || output_at(kernel(), *memory_, kernel().outputs.size() - 1, lane) == 0);
}

Value Ensemble::read(std::size_t lane, std::size_t reading) const {
  return value_at(kernel(), *memory_, blueprint_.outlets[reading], lane);
}

}  // namespace ensue::native
