// What the hand-written sweeps share: the widest vectors, and the loop that fills them from a grid
// and writes Ensue's CSV.
#pragma once

#define FMT_HEADER_ONLY
#include <fmt/compile.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#ifdef __AVX512F__
inline constexpr int width = 8;
#elif defined(__AVX__)
inline constexpr int width = 4;
#else
inline constexpr int width = 2;
#endif

using Reals [[gnu::vector_size(8 * width)]] = double;
using Words [[gnu::vector_size(8 * width)]] = std::uint64_t;

/// Enough independent vectors to hide the latency of a step.
inline constexpr int depth = 4;
using Pack = std::array<Reals, depth>;

/// Calls `simulate(steps, first, second, third)` for packs of points of the grid: 100 hundredths,
/// 100 hundredths, and then 10 steps of 0.005, or else 10 seeds. The arguments are STEPS and FILE.
template <class Simulate>
int sweep(char** argv, const char* header, bool has_seeds, Simulate simulate) {
  constexpr int runs = 100'000;
  constexpr int together = depth * width;
  const long steps = std::atol(argv[1]);
  std::FILE* file = std::fopen(argv[2], "w");
  if (file == nullptr) return 1;
  std::vector<std::string> hundredths;
  std::vector<std::string> thirds;
  for (int i = 1; i <= 100; ++i) hundredths.push_back(fmt::format(FMT_COMPILE("{},"), i / 100.0));
  for (int i = 0; i < 10; ++i) {
    thirds.push_back(has_seeds ? fmt::format(FMT_COMPILE("{},"), i)
                               : fmt::format(FMT_COMPILE("{},0,"), (i + 1) / 200.0));
  }
  std::string text = header;
  for (int base = 0; base < runs; base += together) {
    std::array<Pack, 3> point;
    for (int i = 0; i < together; ++i) {
      const int run = base + i;
      const int first = (run / 1000) + 1;
      const int second = (run / 10 % 100) + 1;
      point[0][i / width][i % width] = first / 100.0;
      point[1][i / width][i % width] = second / 100.0;
      point[2][i / width][i % width] = has_seeds ? run % 10 : ((run % 10) + 1) / 200.0;
    }
    const auto measures = simulate(steps, point[0], point[1], point[2]);
    for (int i = 0; i < together; ++i) {
      const int run = base + i;
      text.append(hundredths[run / 1000])
          .append(hundredths[run / 10 % 100])
          .append(thirds[run % 10]);
      std::array<char, 256> cells;
      char* end = cells.data();
      for (const Pack& measure : measures) {
        end = fmt::format_to(end, FMT_COMPILE("{},"), double{measure[i / width][i % width]});
      }
      *end++ = '\n';
      text.append(cells.data(), end - cells.data());
    }
    if (text.size() < 1 << 16 && base + together < runs) continue;
    std::fwrite(text.data(), 1, text.size(), file);
    text.clear();
  }
  return std::fclose(file);
}
