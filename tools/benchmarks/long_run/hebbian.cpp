// LP1 to LP6 of the induced-feelings paper by hand. Prints the last of argv[1] steps.
#include <cstdio>
#include <cstdlib>

int main(int, char** argv) {
  const long steps = std::atol(argv[1]);
  const double beta = 0.9, gamma = 0.3, eta = 0.01, zeta = 0.0005, omega2 = 0.8;
  double sensor = 0, srs_w = 0, preparation = 0, srs_b = 0, feeling = 0, omega1 = 0.5;
  int phase = 0;
  for (long t = 1; t < steps; ++t) {
    const double h = beta * (1 - (1 - omega1 * srs_w) * (1 - omega2 * feeling)) +
                     (1 - beta) * omega1 * omega2 * srs_w * feeling;
    omega1 += eta * srs_w * preparation * (1 - omega1) - zeta * omega1;
    feeling = srs_b;
    srs_b = preparation;
    preparation += gamma * (h - preparation);
    srs_w = sensor;
    sensor = phase < 300 ? 0.6 : 0;
    if (++phase == 500) phase = 0;
  }
  std::puts("preparation(b),feeling(b),\"has_connection_strength(srs(w),preparation(b))\"");
  std::printf("%.17g,%.17g,%.17g\n", preparation, feeling, omega1);
}
