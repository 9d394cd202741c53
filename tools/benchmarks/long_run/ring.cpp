// ring.ens by hand. Prints the last of argv[1] steps.
#include <array>
#include <cstdio>
#include <cstdlib>

int main(int, char** argv) {
  const long steps = std::atol(argv[1]);
  const double pull = 0.2;
  std::array<double, 8> opinion{};
  int phase = 0;
  for (long t = 1; t < steps; ++t) {
    const double message = phase < 300 ? 1 : 0;
    const std::array<double, 8> v = opinion;
    const double consensus =
        (((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]))) / 8;
    for (int i = 0; i < 8; ++i) {
      opinion[i] = v[i] + pull * (v[(i + 1) % 8] - v[i]) + 0.05 * (consensus - v[i]);
    }
    opinion[0] += 0.1 * (message - v[0]);
    if (++phase == 500) phase = 0;
  }
  std::printf("opinion(1),opinion(5)\n%.17g,%.17g\n", opinion[0], opinion[4]);
}
