// What the C++ peers share. Each takes a table of edges, a number of nodes and a number of steps,
// and prints a few values of the last step.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>
#include <vector>

// Compressed rows, with each edge in both directions and each row in order.
struct Graph {
  Graph(const char* path, int nodes) : first(nodes + 1) {
    std::string text(std::filesystem::file_size(path), '\0');
    std::ifstream(path).read(text.data(), text.size());
    std::vector<int> ends;
    const char* end = text.data() + text.size();
    for (const char* at = text.data() + text.find('\n') + 1; at < end; ++at) {
      at = std::from_chars(at, end, ends.emplace_back()).ptr;
      ++first[ends.back()];
    }
    std::partial_sum(first.begin(), first.end(), first.begin());
    other.resize(ends.size());
    for (std::size_t i = 0; i < ends.size(); ++i) other[--first[ends[i]]] = ends[i ^ 1];
    for (int i = 0; i < nodes; ++i)
      std::sort(other.begin() + first[i], other.begin() + first[i + 1]);
  }

  std::vector<int> first;
  std::vector<int> other;
};
