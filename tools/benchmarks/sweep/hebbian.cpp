// hebbian.ens by hand. The stimulus is the same in all runs, so it stays a scalar.
#include "lanes.hpp"

int main(int, char** argv) {
  const auto simulate = [](long steps, const Pack& beta, const Pack& gamma, const Pack& eta) {
    const double zeta = 0.0005, omega2 = 0.8;
    double sensor = 0, srs_w = 0;
    Pack preparation{}, srs_b{}, feeling{}, omega1;
    omega1.fill(Reals{} + 0.5);
    Pack top = omega1;
    int phase = 0;
    for (long t = 1; t < steps; ++t) {
#pragma GCC unroll depth
      for (int k = 0; k < depth; ++k) {
        const Reals w = omega1[k], p = preparation[k], f = feeling[k];
        const Reals h = beta[k] * (1 - (1 - w * srs_w) * (1 - omega2 * f)) +
                        (1 - beta[k]) * w * omega2 * srs_w * f;
        omega1[k] = w + (eta[k] * srs_w * p * (1 - w) - zeta * w);
        top[k] = top[k] > omega1[k] ? top[k] : omega1[k];
        feeling[k] = srs_b[k];
        srs_b[k] = p;
        preparation[k] = p + gamma[k] * (h - p);
      }
      srs_w = sensor;
      sensor = phase < 300 ? 0.6 : 0;
      if (++phase == 500) phase = 0;
    }
    return std::array{preparation, feeling, omega1, top};
  };
  return sweep(argv,
               "beta,gamma,eta,seed,last_preparation,last_feeling,last_omega1,top_omega1,error\n",
               false, simulate);
}
