// valence.ens by hand: one fused vector pass a step, which also takes the sums for the next. Only
// the edges of active groups are walked, and the weights of a silent source are not read.
#include "graph.hpp"

namespace {

constexpr int group_size = 100;
constexpr double alpha_e = 0.5, alpha_r = 0.9, beta = 0.2, eta = 0.8, smoothing = 0.9, k = 1.5;
constexpr double limit = 10;
constexpr double valences[] = {1, -0.6, 0.5, -0.8};
alignas(32) double zeros[group_size];

// Written out, because the compiler turns the clips into branches. Four lanes divide a group.
using Lanes = double __attribute__((vector_size(32), may_alias));
constexpr Lanes zero = {};

Lanes least(Lanes a, Lanes b) { return a < b ? a : b; }
Lanes most(Lanes a, Lanes b) { return a > b ? a : b; }
Lanes& at(double* array, int i) { return *reinterpret_cast<Lanes*>(array + i); }
double total(Lanes x) { return x[0] + x[1] + x[2] + x[3]; }

}  // namespace

int main(int, char** argv) {
  const int n = std::atoi(argv[2]), steps = std::atoi(argv[3]), groups = n / group_size;
  const double theta = 0.03 * groups, a_max = 0.5 * groups, mu = 0.4 / groups, lambda = mu;
  const Graph graph(argv[1], n);
  auto array = [place = 0](int size) mutable {
    // Aligned, and staggered so that the arrays do not fight over the same sets of the cache.
    auto* block = new (std::align_val_t(4096)) double[size + 512]();
    return block + 56 * place++;
  };
  double *uv = array(n), *a = array(n), *e = array(n), *ema = array(n), *ems = array(n);
  double *diff = array(n), *diff_a = array(n), *weights = array(4 * n);
  for (int j = 0; j < 4; ++j) {
    for (int i = 0; i < n; ++i) weights[j * n + i] = (i * (j + 2) + j) % 7 / 20.0;
  }
  std::vector<char> active(groups);
  double baseline = 0, current = 0;

  for (int t = 0; t + 1 < steps; ++t) {
    const double anger = std::clamp(baseline - current - theta, 0.0, a_max);
    double out[4];
    for (int j = 0; j < 4; ++j) {
      const bool fires = t >= 30 * j && (t - 30 * j) % 130 < 40;
      out[j] = fires ? valences[j] * (1 - 0.25 * j * anger / a_max) : 0;
    }
    for (int g = 0; g < groups; ++g) active[g] = (37 * g + 3 * t) % 1000 < 30;
    for (int g = 0; g < groups; ++g) {
      if (!active[g]) continue;
      for (int i = g * group_size; i < (g + 1) * group_size; ++i) {
        double flow = 0, flow_a = 0;
        for (int edge = graph.first[i]; edge < graph.first[i + 1]; ++edge) {
          const int j = graph.other[edge];
          if (!active[j / group_size]) continue;
          flow += eta * (uv[j] - uv[i]);
          flow_a += eta * (a[j] - a[i]);
        }
        diff[i] = beta * (1 - anger / a_max) * flow;
        diff_a[i] = beta * flow_a;
      }
    }

    Lanes baselines = zero, currents = zero;
    for (int g = 0; g < groups; ++g) {
      const int first = g * group_size;
      const double f = active[g];
      double* flow = active[g] ? diff + first : zeros;
      double* flow_a = active[g] ? diff_a + first : zeros;
      double* w[4];
      for (int j = 0; j < 4; ++j) w[j] = out[j] != 0 ? weights + j * n + first : zeros;
      for (int x = 0, i = first; x < group_size; x += 4, i += 4) {
        const Lanes trace = alpha_e * at(e, i) + f;
        const Lanes old = at(uv, i), mean = at(ema, i), past = at(ems, i);
        const Lanes reward = at(w[0], x) * out[0] + at(w[1], x) * out[1] + at(w[2], x) * out[2] +
                             at(w[3], x) * out[3];
        // Where the baseline is not positive, neither is the cap.
        const Lanes recovery =
            least(mu * anger * most(mean - old, zero), most(k * mean - past, zero));
        const Lanes mark = lambda * anger * trace;
        const Lanes moved = old - mark + recovery + reward * trace + at(flow, x);
        const Lanes value = least(most(moved, zero - limit), zero + limit);
        const Lanes next_mean = smoothing * mean + (1 - smoothing) * value;
        at(a, i) = least(at(a, i) + mark + at(flow_a, x), zero + limit);
        at(e, i) = trace;
        at(ems, i) = alpha_r * past + (1 - alpha_r) * recovery;
        at(uv, i) = value;
        at(ema, i) = next_mean;
        baselines += most(next_mean, zero);
        currents += next_mean > 0 ? value : zero;
      }
    }
    baseline = total(baselines);
    current = total(currents);
  }
  std::puts("Baseline,Current,UV(123),a(123)");
  std::printf("%.17g,%.17g,%.17g,%.17g\n", baseline, current, uv[123], a[123]);
}
