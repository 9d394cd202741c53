// Round numbers to mark along an axis.
#pragma once

#include <string>
#include <vector>

namespace ensue {

struct Mark {
  double at;
  std::string label;
};

/// The least of 1, 2 or 5 times a power of ten that crosses [low, high] in `most` strides.
double stride_between(double low, double high, std::size_t most);
/// The multiples of the stride within [low, high].
std::vector<Mark> marks_by(double stride, double low, double high);
/// Both in one.
std::vector<Mark> marks_between(double low, double high, std::size_t most);

/// A number in few characters, with enough digits to tell apart what lies `apart` apart.
std::string brief_number(double x, double apart = 0);

}  // namespace ensue
