#include "report/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ensue {

double stride_between(double low, double high, std::size_t most) {
  const double least = (high - low) / static_cast<double>(std::max<std::size_t>(most, 1));
  const double power = std::pow(10, std::floor(std::log10(least)));
  double stride = power * 10;
  for (const double factor : {5, 2, 1}) {
    if (power * factor >= least) stride = power * factor;
  }
  return stride;
}

std::vector<Mark> marks_by(double stride, double low, double high) {
  std::vector<Mark> marks;
  const double first = std::ceil((low / stride) - 1e-9);
  const double count = std::floor((high / stride) + 1e-9) - first + 1;
  for (std::size_t i = 0; static_cast<double>(i) < count; ++i) {
    const double at = (first + static_cast<double>(i)) * stride;
    marks.push_back({at, brief_number(at, stride)});
  }
  return marks;
}

std::vector<Mark> marks_between(double low, double high, std::size_t most) {
  return marks_by(stride_between(low, high, most), low, high);
}

std::string brief_number(double x, double apart) {
  if (x == std::trunc(x) && std::abs(x) < 1e10) return fmt::format("{:.0f}", x + 0.0);
  const double needed = apart > 0 ? std::ceil(std::log10(std::abs(x) / apart)) + 1 : 0;
  return fmt::format("{:.{}g}", x, static_cast<int>(std::clamp(needed, 4.0, 16.0)));
}

}  // namespace ensue
