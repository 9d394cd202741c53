#include "model/functions.hpp"

#include <sleef.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "model/exponential.hpp"

namespace ensue {
namespace {

struct DoubleArithmetic {
  static double number(double x) { return x; }
  static double add(double x, double y) { return x + y; }
  static double multiply(double x, double y) { return x * y; }
  static double call(const RealFunction& function, double x) { return function.unary(x); }
  static double times_bits(double x, std::uint64_t factor) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) * factor);
  }
};

double exponential(double x) {
  return std::abs(x) < usual_exponent ? usual_exponential(DoubleArithmetic(), x)
                                      : Sleef_cinz_expd1_u10purec(x);
}

// SLEEF's `cinz` functions give the same bits on every processor and at every vector width, which
// the system's maths library does not. Adding 0.0 keeps -0 from being told apart from 0.
constexpr auto table = std::to_array<RealFunction>({
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"exp", exponential},
    {"log", [](double x) { return Sleef_cinz_logd1_u10purec(x); }, nullptr, "log"},
    {"log2", [](double x) { return Sleef_cinz_log2d1_u10purec(x); }, nullptr, "log2"},
    {"log10", [](double x) { return Sleef_cinz_log10d1_u10purec(x); }, nullptr, "log10"},
    {"sin", [](double x) { return Sleef_cinz_sind1_u10purec(x); }, nullptr, "sin"},
    {"cos", [](double x) { return Sleef_cinz_cosd1_u10purec(x); }, nullptr, "cos"},
    {"tan", [](double x) { return Sleef_cinz_tand1_u10purec(x); }, nullptr, "tan"},
    {"asin", [](double x) { return Sleef_cinz_asind1_u10purec(x); }, nullptr, "asin"},
    {"acos", [](double x) { return Sleef_cinz_acosd1_u10purec(x); }, nullptr, "acos"},
    {"atan", [](double x) { return Sleef_cinz_atand1_u10purec(x); }, nullptr, "atan"},
    {"sinh", [](double x) { return Sleef_cinz_sinhd1_u10purec(x); }, nullptr, "sinh"},
    {"cosh", [](double x) { return Sleef_cinz_coshd1_u10purec(x); }, nullptr, "cosh"},
    {"tanh", [](double x) { return Sleef_cinz_tanhd1_u10purec(x); }, nullptr, "tanh"},
    {"atan2", nullptr,
     [](double y, double x) { return Sleef_cinz_atan2d1_u10purec(y + 0.0, x + 0.0); }},
});

}  // namespace

std::span<const RealFunction> real_functions() { return table; }

std::optional<std::uint32_t> find_real_function(std::string_view name) {
  const auto* const found = std::ranges::find(table, name, &RealFunction::name);
  if (found == table.end()) return std::nullopt;
  return found - table.begin();
}

const RealFunction general_power{
    "pow", nullptr, [](double x, double y) { return Sleef_cinz_powd1_u10purec(x, y); }, "pow"};
const RealFunction cosine_of_half_turns{
    "cospi", [](double x) { return Sleef_cinz_cospid1_u05purec(x); }, nullptr, "cospi", "u05"};

double real_power(double base, double exponent) {
  if (exponent >= 1 && exponent <= largest_multiplied_exponent) {
    const int whole = static_cast<int>(exponent);
    if (whole == exponent) return multiply_out(base, whole, std::multiplies());
  }
  return general_power.binary(base + 0.0, exponent);
}

double real_modulo(double dividend, double divisor) {
  const double rest = std::fmod(dividend, divisor);
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

double standard_normal(double first, double second) {
  return standard_normal(DoubleArithmetic(), first, second);
}

}  // namespace ensue
