// models/lib/homophily.ens by hand: one pass over the edges a step gives both sums and the weights.
#include <cmath>

#include "graph.hpp"

int main(int, char** argv) {
  const int n = std::atoi(argv[2]), steps = std::atoi(argv[3]);
  const double openness = 0.05, bonding = 0.5, alpha = 2, tau = 0.1, dt = 0.5;
  const Graph graph(argv[1], n);
  std::vector<double> opinion(n), next(n), weight(graph.other.size(), 0.5);
  for (int i = 0; i < n; ++i) opinion[i] = std::fmod(i * 0.618034, 1);

  for (int t = 0; t + 1 < steps; ++t) {
    for (int i = 0; i < n; ++i) {
      const double own = opinion[i];
      double impact = 0, attention = 0;
      for (int edge = graph.first[i]; edge < graph.first[i + 1]; ++edge) {
        const double w = weight[edge], other = opinion[graph.other[edge]];
        impact += w * other;
        attention += w;
        weight[edge] = w + bonding * dt * alpha * w * (1 - w) * (tau - std::abs(other - own));
      }
      next[i] = attention > 0 ? own + openness * dt * (impact / attention - own) : own;
    }
    opinion.swap(next);
  }
  const auto [lowest, highest] = std::ranges::minmax(opinion);
  std::puts("spread,cohesion,opinion(123)");
  std::printf("%.17g,%.17g,%.17g\n", highest - lowest,
              std::accumulate(weight.begin(), weight.end(), 0.0) / n, opinion[123]);
}
