// A run as a web page that needs nothing beside itself: its figure, verdicts, parameters, rules and
// graph. The live page is the same page, but starts empty and asks a server for its sections.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/check.hpp"
#include "explain/answer.hpp"
#include "picture/figure.hpp"

namespace ensue::picture {

/// A parameter that the page can change.
struct Slider {
  std::string name;
  Value as_written;
  bool is_moved = false;
};

/// Only what is there gets a section, so a model that has an error may have nothing but messages.
struct Report {
  const Sources& sources;
  Diagnostics messages = {};
  const Model* model = nullptr;
  std::vector<Slider> sliders = {};
  std::optional<Figure> figure = {};
  Results results = {};
  std::string origin = {};  ///< One line that says what it takes to repeat the run.
};

std::string messages_html(const Sources& sources, const Diagnostics& messages);
/// A tree whose branches can be closed.
std::string answer_html(const Sources& sources, const explain::Answer& answer);

std::string report_sections(Report report);
std::string report_page(const std::string& title, Report report);
std::string live_page(const std::string& title);

}  // namespace ensue::picture
