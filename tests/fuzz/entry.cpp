// libFuzzer's way in. `--target=NAME` chooses what it drives; tools/fuzz does the rest.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>

#include "fuzz/targets.hpp"

namespace {

using Target = void(ensue::Sources&, const std::string&);
Target* chosen = nullptr;

}  // namespace

// libFuzzer leaves arguments with two dashes to us.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  namespace fuzz = ensue::fuzz;
  const std::map<std::string, Target*> targets{{"--target=ens", fuzz::ens},
                                               {"--target=prolog", fuzz::prolog},
                                               {"--target=table", fuzz::table},
                                               {"--target=word", fuzz::word}};
  for (const char* argument : std::span(*arguments, *count)) {
    if (targets.contains(argument)) chosen = targets.at(argument);
  }
  if (chosen != nullptr) return 0;
  std::fputs("give --target=ens, prolog, table or word\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  ensue::Sources sources;
  chosen(sources, std::string(bytes, bytes + size));
  return 0;
}
