// A run drawn in a terminal: bars for what is true, names along the time that they hold, and
// curves, all on one time axis.
//
//        raining │·····██████████······
//        at(ann) │├park─────├shop──────
//                ━ level  ends at 0.93
//              1 ┤        ⣀⣀⡠⠤⠤⠒⠒⠒⠉⠉⠉⠉
//              0 ┤⣀⡠⠤⠒⠊⠉⠉
//                └┬─────────┬─────────┬
//           time  0        20        40
#pragma once

#include "report/sketch.hpp"

namespace ensue {

class Picture final : public Sketcher {
 public:
  Picture(std::size_t width, bool colour) : width_(width), colour_(colour) {}

  void finish() override;
  const std::string& text() const { return text_; }

 private:
  std::size_t lay_out(std::span<const Heading> headings, const Clock& clock) override;
  void draw(const Sketch& sketch) override;

  std::size_t width_;
  bool colour_;
  std::size_t margin_ = 0;
  std::size_t cells_ = 0;
  std::size_t runs_ = 0;
  std::string text_;
};

}  // namespace ensue
