// logistic.ens by hand. It inlines Ensue's own `exp`, to get the same bits without a call.
#include <bit>

#include "../../../src/model/exponential.hpp"
#include "lanes.hpp"

namespace {

struct OnVectors {
  static Reals number(double x) { return x - Reals{}; }
  static Reals add(Reals a, Reals b) { return a + b; }
  static Reals multiply(Reals a, Reals b) { return a * b; }
  static Reals times_bits(Reals a, std::uint64_t factor) {
    return std::bit_cast<Reals>(std::bit_cast<Words>(a) * factor);
  }
};

}  // namespace

[[gnu::flatten]] int main(int, char** argv) {
  const auto simulate = [](long steps, const Pack& weight, const Pack& speed, const Pack& fatigue) {
    Pack activity{}, tiredness{}, top{};
    for (long t = 1; t < steps; ++t) {
#pragma GCC unroll depth
      for (int k = 0; k < depth; ++k) {
        const Reals a = activity[k], tired = tiredness[k];
        const Reals power = ensue::usual_exponential(OnVectors(), 1 - 8 * (weight[k] * a - tired));
        activity[k] = a + speed[k] * (1 / (1 + power) - a);
        tiredness[k] = tired + fatigue[k] * (a - tired);
        top[k] = top[k] > activity[k] ? top[k] : activity[k];
      }
    }
    return std::array{activity, top};
  };
  return sweep(argv, "weight,speed,fatigue,seed,last_activity,top_activity,error\n", false,
               simulate);
}
