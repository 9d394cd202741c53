// thermostat.ens by hand. Prints the last of argv[1] steps.
#include <cstdio>
#include <cstdlib>

int main(int, char** argv) {
  const long steps = std::atol(argv[1]);
  const double leak = 0.01, power = 0.3;
  double temperature = 15, energy = 0;
  bool heating = false;
  for (long time = 0; time + 1 < steps; ++time) {
    const double goal = time % 1440 < 420 ? 16 : 20.5;
    const double outside = time % 1440 < 720 ? 4 : 11;
    const bool will_heat = temperature < goal - 0.5 || (heating && temperature < goal + 0.5);
    temperature = temperature + leak * (outside - temperature) + (heating ? power : 0);
    if (heating) energy += power;
    heating = will_heat;
  }
  std::printf("temperature,heating,energy\n%.17g,%d,%.17g\n", temperature, heating, energy);
}
