#include "cli/progress.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace ensue::cli {
namespace {

constexpr std::string_view erase_line = "\r\033[K";

std::string time_left(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s left", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min left", seconds / 60);
  return seconds < 360'000 ? fmt::format("{:.0f} h left", seconds / 3600) : "days left";
}

}  // namespace

ProgressBar::~ProgressBar() {
  try {
    if (is_drawn_) stream_.write(erase_line);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the terminal is gone, the bar with it.
  }
}

void ProgressBar::show(double share) {
  if (!stream_.is_terminal) return;
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + std::chrono::milliseconds(100);
  share = std::clamp(share, 1e-12, 1.0);
  const double spent = std::chrono::duration<double>(now - started_).count();
  const std::size_t cells = std::clamp<std::size_t>(stream_.width, 25, 60) - 20;
  const auto full = static_cast<std::size_t>(share * static_cast<double>(cells));
  is_drawn_ = true;
  stream_.write(fmt::format(
      "{}{}{} {:3.0f}%  {}", erase_line, inked(repeated("█", full), Ink::blue, stream_.colour),
      repeated("░", cells - full), share * 100, time_left(spent * (1 - share) / share)));
}

}  // namespace ensue::cli
