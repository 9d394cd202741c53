#include "base/spelling.hpp"

#include <doctest/doctest.h>

using namespace ensue;

TEST_CASE("spelling: slips, case, prefixes and word parts") {
  const std::vector<std::string> names{"preparation", "feeling", "sensor_state", "beta", "b"};
  CHECK(suggest("feleing", names) == "did you mean `feeling`?");
  CHECK(suggest("Beta", names) == "did you mean `beta`?");
  CHECK(suggest("preparation_state", names) == "did you mean `preparation`?");
  CHECK(suggest("has_feeling", names) == "did you mean `feeling`?");
  CHECK(suggest("prep", names) == "did you mean `preparation`?");
}

TEST_CASE("spelling: nothing far-fetched, and never the word itself") {
  const std::vector<std::string> names{"feeling", "b"};
  CHECK(suggest("weather", names).empty());
  CHECK(suggest("w", names).empty());
  CHECK(suggest("feeling", names).empty());
}
