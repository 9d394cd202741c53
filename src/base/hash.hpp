// Hashes that are the same in every process and release, because random draws are keyed by them.
#pragma once

#include <cstdint>
#include <string_view>

namespace ensue {

using Hash = std::uint64_t;

constexpr Hash combine(Hash seed, std::uint64_t word) {
  Hash mixed = (seed ^ word) * 0x9E3779B97F4A7C15U + 0x632BE59BD9B4E019U;
  mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93U;
  return mixed ^ (mixed >> 32);
}

constexpr Hash hash_text(std::string_view text) {
  Hash hash = text.size();
  for (const char byte : text) hash = combine(hash, static_cast<unsigned char>(byte));
  return hash;
}

/// For hash tables whose keys are hashes already.
struct AlreadyHashed {
  std::size_t operator()(Hash hash) const { return hash; }
};

}  // namespace ensue
