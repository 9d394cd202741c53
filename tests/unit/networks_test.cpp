// Networks are prepared a column at a time, and walked in slices. Each idiom here takes another
// path through that, and must come out as on the reference evaluator and the event engine.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>

#include "engine/native/lower/blueprint.hpp"
#include "engine/world/draws.hpp"
#include "resolve/load.hpp"
#include "support/reference.hpp"

namespace ensue::testing {
namespace {

// Rows differ in length, some are empty, and `link` goes one way only.
constexpr const char* network_basis = R"(
time from 0 to 7
param size = 61
sort Node = 1..size
state link(Node, Node)
fact link(I, 1 + (I * I + K * 7) mod size) for I in Node & K in 1..5 & K <= I mod 7
fact link(2, 1) & link(3, 1)
state peer(Node, Node)
fact peer(I, J) & peer(J, I) for link(I, J)
state x(Node): real
initially: x(I, (I * 0.618) mod 1) for I in Node
state w(Node, Node): real
initially: w(J, I, 0.5 + 1 / (I + 2 * J)) for peer(J, I)
define heard(I: Node) = sum(w(J, I) * x(J) for peer(J, I))
rule drift: x(I, V) -> x(I, (V + heard(I)) mod 1)
)";
constexpr const char* learning = "rule learn: w(J, I, W) -> w(J, I, 0.9 * W + 0.1 * x(I) * x(J))\n";

const std::vector<std::string>& network_idioms() {
  static const std::string learns = learning;
  static const std::vector<std::string> all{
      learns,
      "rule learn: peer(J, I) & w(J, I, W) -> w(J, I, W / (1 + heard(I)) + heard(J))",
      "rule learn: w(J, I, W) -> w(J, I, (W + w(I, J)) / 3 + x(I))",
      "rule learn: w(J, I, W) -> w(J, I, W + normal(0, 0.1) + sin(x(I)) + w(2, 1))",
      "rule learn: w(J, I, W) -> w(J, I, x(I))",
      "rule learn: w(J, I, W) -> w(J, I, if time < 4 then W else 1 / (x(I) - x(I)))",
      "state strong(Node, Node)\nrule: w(J, I) > x(I) & peer(J, I) ->[1, 1, 2, 3] strong(J, I)\n"
      "define allies(I: Node) = count(J for strong(J, I))\n" +
          learns,
      "state cut(Node, Node)\ninput from 2 to 4: cut(J, I) for peer(J, I) & (I + J) mod 3 = 0\n"
      "rule: peer(J, I) & x(J) > 0.8 -> cut(J, I)\n"
      "define lost(I: Node) = 0.7 ^ count(J for peer(J, I) & cut(J, I))\n" +
          learns,
      "define total = sum(W * x(I) for w(_J, I, W))\ndefine top = max(w(J, I) for peer(J, I))\n"
      "define heavy = count(I for peer(J, I) & w(J, I) > 0.4)\n" +
          learns,
      "define said(J: Node) = sum(w(J, I) for peer(J, I))\n"
      "define sent(I: Node) = product(1 + x(J) for link(I, J) & not link(J, I))\n"
      "define got(I: Node) = sum(x(J) for J in Node & link(J, I) & J != I)\n" +
          learns,
      "state ill(Node)\ninitially: ill(I) for I in Node & I mod 9 = 0\n"
      "rule: link(I, J) & ill(I) & chance(0.7) -> ill(J)\n"
      "define risk(I: Node) = if ill(I) then 0 else exp(-count(J for peer(I, J) & ill(J)))\n" +
          learns,
      "state gain(Node, Node): real\nfact gain(I, J, I / (J + 0.5)) for link(I, J)\n"
      "define boost(I: Node) = sum(G * x(J) for gain(J, I, G))\n"
      "define lift(I: Node) = sum(gain(I, J) * x(J) for link(I, J))\n"
      "define mutual(I: Node) = count(J for link(I, J) & link(J, I) & x(J) > 0.5)\n" +
          learns,
      "sort Few = 3..40\ndefine some(I: Few) = sum(x(J) for peer(J, I) & J in Few)\n"
      "define loops = count(I for peer(I, I) & x(I) > 0.3)\n"
      "define shared(I: Node) = sum(x(K) for peer(I, J) & peer(J, K) & peer(I, K))\n" +
          learns,
      "initially: w(J, I, 0.25) for link(J, I) & I > 50\n" + learns,
      "state gain(Node, Node): real\nfact gain(I, J, I) & gain(J, I, I) for link(I, J)\n" + learns,
      "state gain(Node, Node): 0..50\nfact gain(I, J, I) for link(I, J)\n" + learns,
  };
  return all;
}

Model network_with(const std::string& idiom, const char* size) {
  Sources sources;
  sources.add("network.ens", network_basis + idiom);
  return load_ens(sources, "network.ens", {.parameters = {{"size", size}}});
}

TEST_CASE("the idioms of networks run as on the reference evaluator") {
  std::size_t failing = 0;
  for (const std::string& idiom : network_idioms()) {
    INFO(idiom);
    const Model model = network_with(idiom, "43");
    const Plan plan(model);
    const Outcome reference = run_reference(plan, 5);
    failing += reference.error.empty() ? 0 : 1;
    for (const Engine engine : {Engine::events, Engine::native}) {
      CHECK(first_difference(reference, run_on(plan, {.seed = 5, .engine = engine})) == "");
    }
  }
  CHECK(failing == 2);
}

TEST_CASE("the idioms of networks run alike on both engines, past a window of sorted rows") {
  for (const std::string& idiom : network_idioms()) {
    INFO(idiom);
    const Model model = network_with(idiom, &idiom == network_idioms().data() ? "4211" : "1031");
    const Plan plan(model);
    const Outcome events = run_on(plan, {.engine = Engine::events}, Sight::last_step);
    const Outcome native = run_on(plan, {.engine = Engine::native}, Sight::last_step);
    CHECK(first_difference(events, native) == "");
    CHECK(events.error == native.error);
  }
}

TEST_CASE("a step walks the edges once, and a hub does not multiply their room") {
  const auto passes_over_edges = [](const std::string& idiom) {
    const Model model = network_with(idiom, "500");
    const Plan plan(model);
    World world(plan, 0);
    const native::Kernel kernel = native::lower_model(world, prepare(world), nullptr).kernel;
    std::string passes;
    for (const native::Pass& pass : kernel.passes) {
      if (!pass.slices.empty()) passes += "sliced ";
      if (kernel.scopes[pass.scope].size > 500) passes += "flat ";
    }
    return passes;
  };
  CHECK(passes_over_edges(learning) == "sliced ");
  const std::string star =
      "state spoke(Node, Node)\nfact spoke(I, 1) & spoke(1, I) for I in Node\n"
      "rule: x(I, V) & sum(x(J) for spoke(I, J)) < 0 -> x(I, V)\n";
  CHECK(passes_over_edges(learning + star) == "sliced ");
}

TEST_CASE("a large model that draws, or that changes much in a step, leaves the event engine") {
  for (const char* rule : {"rule: I in Node & chance(0.5) -> on(I)",
                           "rule: I in Node & not on(I mod 30000 + 1) -> on(I)"}) {
    Sources sources;
    sources.add("busy.ens",
                fmt::format("time from 0 to 12\nsort Node = 1..30000\nstate on(Node)\n{}", rule));
    const Model model = load_ens(sources, "busy.ens", {});
    INFO(rule);
    CHECK(run_on(Plan(model), {}, Sight::last_step).engine == Engine::native);
  }
}

TEST_CASE("draws that share a key, or a drawer, are independent") {
  constexpr int bins = 4;
  constexpr std::uint64_t side = 300;
  std::array<double, std::size_t{1} << 8> counts{};
  for (std::uint64_t drawer = 0; drawer < 2 * side; drawer += 2) {
    for (std::uint64_t moment = 0; moment < 2 * side; moment += 2) {
      std::size_t cell = 0;
      for (const std::uint64_t corner : {0, 1, 2, 3}) {
        const double draw = draw_uniform(0, drawer + (corner / 2), moment + (corner % 2));
        cell = (cell * bins) + static_cast<std::size_t>(draw * bins);
      }
      ++counts.at(cell);
    }
  }
  const double expected = static_cast<double>(side * side) / counts.size();
  double chi_square = 0;
  for (const double count : counts)
    chi_square += (count - expected) * (count - expected) / expected;
  // With 255 degrees of freedom, each bound is passed about once in 10,000 times.
  CHECK(chi_square > 179);
  CHECK(chi_square < 348);
}

}  // namespace
}  // namespace ensue::testing
