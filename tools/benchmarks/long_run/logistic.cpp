// logistic.ens by hand. Prints the last of argv[1] steps.
#include <cmath>
#include <cstdio>
#include <cstdlib>

int main(int, char** argv) {
  const long steps = std::atol(argv[1]);
  const double rate = 0.2, steepness = 5;
  const auto response = [&](double x, double threshold) {
    return 1 / (1 + std::exp(-steepness * (x - threshold)));
  };
  double excitation = 0, inhibition = 0;
  int phase = 0;
  for (long t = 1; t < steps; ++t) {
    const double drive = phase < 300 ? 0.6 : 0;
    const double e = excitation, i = inhibition;
    excitation = e + rate * (response(drive + 0.5 * e - 0.8 * i, 0.4) - e);
    inhibition = i + rate * (response(e, 0.6) - i);
    if (++phase == 500) phase = 0;
  }
  std::printf("excitation,inhibition\n%.17g,%.17g\n", excitation, inhibition);
}
