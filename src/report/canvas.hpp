// A grid of dots, eight to a Braille character, for curves in a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace ensue {

class Canvas {
 public:
  static constexpr std::size_t dots_across = 2;
  static constexpr std::size_t dots_down = 4;

  Canvas(std::size_t cells, std::size_t lines) : cells_(cells), grid_(cells * lines) {}

  /// The dots of one column from `top` to `bottom`, both included. A cell takes its latest ink.
  void draw(std::size_t x, std::size_t top, std::size_t bottom, Ink ink);
  /// Without the blanks at its end.
  std::string line(std::size_t number, bool colour) const;

 private:
  struct Cell {
    std::uint8_t dots = 0;
    Ink ink = Ink::blue;
  };

  std::size_t cells_;
  std::vector<Cell> grid_;
};

}  // namespace ensue
