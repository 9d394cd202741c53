// Random properties as text, and random traces for them. The properties lean towards the shapes
// for which the checker has shortcuts, since that is where it can go wrong.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "trace/trace.hpp"

namespace ensue::testing {

class RandomClaims {
 public:
  static constexpr const char* declarations =
      "sort Agent = {a, b, c}\n"
      "state p\nstate q\nstate o open\nstate here(Agent)\nstate seen(integer)\n"
      "state x: real\nstate y: real\nstate gappy: real\n";

  explicit RandomClaims(std::uint64_t seed) : random_(seed) {}

  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::string property();
  /// It looks less than 30 ahead.
  std::string bounded_property();
  /// Invariants and measures of the present, and one property that needs history.
  std::string streamed_claims();
  /// With values from 0 to 5, changes at whole times, and steps of 1 or 2.
  Trace trace(const Model& model, int length);

 private:
  std::string pick(const std::vector<std::string>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }
  std::string atom();
  std::string relation() { return pick({" < ", " <= ", " > ", " >= ", " = ", " != "}); }
  std::string window(bool must_be_bounded);
  std::string formula(int depth);
  std::string temporal(int depth);
  std::string over_time(int depth);
  std::string against_outer();
  std::string value_against(const std::string& other, const std::string& when);
  std::string tie(const std::string& time);
  std::string over_values(int depth);
  std::string over_delays(int depth);
  std::string total();
  std::string fresh(const char* stem) { return stem + std::to_string(++names_); }

  std::mt19937_64 random_;
  std::vector<std::string> times_;
  std::vector<std::string> agents_;
  std::vector<std::string> values_;
  int names_ = 0;
  bool is_bounded_ = false;
  bool is_present_ = false;
};

}  // namespace ensue::testing
