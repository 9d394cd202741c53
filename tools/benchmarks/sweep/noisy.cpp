// noisy.ens by hand, with Philox4x32-10 in vector lanes, as in Ensue. Its counters are not
// Ensue's, so the two agree only on average.
#include <bit>

#include "lanes.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace {

constexpr std::uint64_t low_half = 0xFFFF'FFFF;

// Of the low halves. GCC does not find this instruction by itself.
Words product(Words a, std::uint64_t factor) {
  const Words b = Words{} + factor;
#ifdef __AVX512F__
  return Words(_mm512_mul_epu32(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return Words(_mm256_mul_epu32(__m256i(a), __m256i(b)));
#else
  return (a & low_half) * b;
#endif
}

// The high halves of its words hold rubbish, which no product sees.
Reals uniform(Words seed, std::uint64_t step) {
  Words a = Words{} + step, b{}, c = Words{} + 1, d{};
#pragma GCC unroll 10
  for (std::uint64_t round = 0; round < 10; ++round) {
    const Words first = product(a, 0xD2511F53), second = product(c, 0xCD9E8D57);
    a = (second >> 32) ^ b ^ (seed + round * 0x9E3779B9);
    c = (first >> 32) ^ d ^ (round * 0xBB67AE85);
    b = second;
    d = first;
  }
  const Words fraction = (a << 32 | (b & low_half)) >> 12;
  return std::bit_cast<Reals>(fraction | std::bit_cast<std::uint64_t>(1.0)) - 1;
}

}  // namespace

[[gnu::flatten]] int main(int, char** argv) {
  const auto simulate = [](long steps, const Pack& bias, const Pack& speed, const Pack& seeds) {
    Pack mood{}, top{};
    std::array<Words, depth> keys;
    for (int k = 0; k < depth; ++k) keys[k] = __builtin_convertvector(seeds[k], Words);
    for (long t = 1; t < steps; ++t) {
#pragma GCC unroll depth
      for (int k = 0; k < depth; ++k) {
        mood[k] += speed[k] * (bias[k] * uniform(keys[k], t) - mood[k]);
        top[k] = top[k] > mood[k] ? top[k] : mood[k];
      }
    }
    return std::array{mood, top};
  };
  return sweep(argv, "bias,speed,seed,last_mood,top_mood,error\n", true, simulate);
}
