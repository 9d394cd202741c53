// Needs all parts of an installation: the library, the compiler plug-in and the shipped models.
#include <ensue/ensue.hpp>
#include <iostream>

int main() {
  using namespace ensue::api;
  const char* const text = R"(
    include "combination.ens"
    time from 0 to 4
    param target = 1
    state level: real
    initially: level(0)
    rule approach: level(V) -> level(euler(V, 0.5, target))
    property bounded: always level < 8)";
  Model model = Model::parse(text, {{{"target", 8}}});
  for (const Engine engine : {Engine::events, Engine::native}) {
    const Trace trace = model.run({0, engine});
    std::cout << number(trace["level"].last()) << ' ' << (trace.engine == engine) << '\n';
  }
  std::cout << model.check().text;
  try {
    Model::parse("define x = y");
  } catch (const Error& error) {
    std::cout << error.what();
  }
}
