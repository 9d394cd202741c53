// models/lib/epidemic.ens by hand. Only the edges of the ill are walked, and the draws come from
// one cheap stream, so it agrees with Ensue in distribution only.
#include <cmath>
#include <cstdint>

#include "graph.hpp"

int main(int, char** argv) {
  const int n = std::atoi(argv[2]), steps = std::atoi(argv[3]);
  const double transmission = 0.15, recovery = 0.1, waning = 0.03, caution = 0.05;
  const Graph graph(argv[1], n);
  enum Health : char { susceptible, ill, immune };
  std::vector<Health> health(n);
  for (int i = 0; i < n; i += 20) health[i] = ill;
  std::vector<char> avoided(graph.other.size());  // In the row of the one who is ill.
  std::vector<std::uint8_t> exposure(n);
  double risk[256];
  for (int count = 0; count < 256; ++count) risk[count] = 1 - std::pow(1 - transmission, count);
  std::uint64_t stream = 1;
  const auto chance = [&](double probability) {
    stream = stream * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::int64_t>(stream >> 11) * 0x1p-53 < probability;
  };

  for (int t = 0; t + 1 < steps; ++t) {
    for (int j = 0; j < n; ++j) {
      if (health[j] != ill) continue;
      for (int edge = graph.first[j]; edge < graph.first[j + 1]; ++edge) {
        exposure[graph.other[edge]] += !avoided[edge];
        avoided[edge] |= chance(caution);
      }
    }
    for (int i = 0; i < n; ++i) {
      const double rates[] = {risk[exposure[i]], recovery, waning};
      exposure[i] = 0;
      if (!chance(rates[health[i]])) continue;
      health[i] = static_cast<Health>((health[i] + 1) % 3);
      if (health[i] != immune) continue;
      std::fill(avoided.begin() + graph.first[i], avoided.begin() + graph.first[i + 1], 0);
    }
  }
  std::puts("number(ill),number(immune)");
  std::printf("%td,%td\n", std::ranges::count(health, ill), std::ranges::count(health, immune));
}
