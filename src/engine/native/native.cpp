#include "engine/native/native.hpp"

#include "engine/native/feeder.hpp"
#include "engine/native/kernel/program.hpp"
#include "engine/native/readout.hpp"

namespace ensue::native {
namespace {

constexpr double nanoseconds_between_reports = 4e6;
constexpr double nanoseconds_for_a_call = 200;
constexpr double nanoseconds_for_a_node = 0.15;

}  // namespace

double cost_of_step(const Kernel& kernel) {
  double work = 1;
  for (const Node& node : kernel.nodes) {
    const Scope& scope = kernel.scopes[node.scope];
    const bool is_in_vectors = scope.parent == root || scope.is_sliced();
    work += static_cast<double>(is_in_vectors ? padded(scope.size) / lanes : scope.size);
  }
  return work * nanoseconds_for_a_node;
}

std::int64_t run_native(const World& world, const Clock& clock, const Blueprint& blueprint,
                        std::int64_t end, Observer& observer, const Job& job) {
  const std::unique_ptr<Program> program = compile(blueprint.kernel, job.threads);
  Memory memory(blueprint.kernel);
  Feeder feeder(blueprint, memory);
  Readout readout(world, blueprint, memory, observer);
  const double step_cost = cost_of_step(blueprint.kernel);
  const auto stride = static_cast<std::int64_t>(nanoseconds_between_reports / step_cost) + 1;
  double spent = 0;
  std::int64_t wanted = -1;
  for (std::int64_t step = 0; step < end;) {
    if (!feeder.advance(step)) return step;
    if (wanted < step) {
      const Tick now = clock.start_of(step);
      const Tick tick = observer.next_wanted(now);
      wanted = tick == now ? step : tick >= clock.end ? end : clock.step_at(tick);
    }
    const std::int64_t stop = std::min({end, feeder.next_change(), wanted + 1, step + stride});
    const std::int64_t reached = program->run(memory.data(), step, stop);
    if (reached < stop) return reached;
    if (stop == wanted + 1) {
      readout.report();
      observer.hold(clock.start_of(wanted), std::min(clock.start_of(stop), clock.end));
    }
    spent += nanoseconds_for_a_call + (step_cost * static_cast<double>(stop - step));
    step = stop;
    if (spent < nanoseconds_between_reports && step < end) continue;
    if (const std::vector<Value> summaries = readout.summaries(); !summaries.empty()) {
      job.report_summaries(clock.start_of(step), summaries);
    }
    if (std::exchange(spent, 0) < nanoseconds_between_reports || !job.progress) continue;
    job.progress(static_cast<double>(step) / static_cast<double>(clock.steps()));
  }
  return end;
}

}  // namespace ensue::native
