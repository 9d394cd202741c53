// Every claim that a shipped model makes must come out as it is marked.
#include <doctest/doctest.h>

#include "support/program.hpp"

namespace ensue::testing {
namespace {

TEST_CASE("the properties of the shipped models hold, and the refuted ones fail") {
  const Reply reply = run_ensue({"check", ENSUE_SOURCE_DIR "/models"});
  CHECK_MESSAGE(reply.status == 0, reply.out);
  CHECK(reply.err == "");
  // A folder in which nothing was found would pass too.
  for (const char* property : {"top_strength_hebbian", "equation_5", "stages_printed", "sums"}) {
    CHECK_MESSAGE(reply.out.find(property) != std::string::npos, property);
  }
}

}  // namespace
}  // namespace ensue::testing
