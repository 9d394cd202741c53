#include "report/canvas.hpp"

#include <array>
#include <span>

namespace ensue {

void Canvas::draw(std::size_t x, std::size_t top, std::size_t bottom, Ink ink) {
  // Braille numbers its dots down the left, down the right, and then along the bottom.
  static constexpr std::array<std::uint8_t, 8> bits{0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
  for (std::size_t y = top; y <= bottom; ++y) {
    Cell& cell = grid_[(y / dots_down * cells_) + (x / dots_across)];
    cell.dots |= bits[(y % dots_down * dots_across) + (x % dots_across)];
    cell.ink = ink;
  }
}

std::string Canvas::line(std::size_t number, bool colour) const {
  std::span<const Cell> cells(&grid_[number * cells_], cells_);
  while (!cells.empty() && cells.back().dots == 0) cells = cells.first(cells.size() - 1);
  std::string text;
  std::string stretch;
  Ink ink = Ink::blue;
  for (const Cell& cell : cells) {
    if (cell.dots == 0) {
      stretch += ' ';
      continue;
    }
    if (cell.ink != ink) {
      text += inked(stretch, ink, colour);
      stretch.clear();
      ink = cell.ink;
    }
    // U+2800 plus the dots, in UTF-8.
    stretch += {'\xE2', static_cast<char>(0xA0 | (cell.dots >> 6)),
                static_cast<char>(0x80 | (cell.dots & 0x3F))};
  }
  return text + inked(stretch, ink, colour);
}

}  // namespace ensue
