#include "picture/panels.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ensue::picture {
namespace {

constexpr std::size_t most_pens_in_panel = 6;
constexpr std::size_t most_atoms_apart = 24;

using Tracks = std::vector<const Track*>;

std::vector<Tracks> curves_by_state(const Figure& figure) {
  std::vector<Tracks> states;
  for (const Track& track : figure.tracks) {
    if (track.look != Track::Look::curve) continue;
    const auto found =
        std::ranges::find(states, track.state, [](auto& all) { return all[0]->state; });
    (found == states.end() ? states.emplace_back() : *found).push_back(&track);
  }
  return states;
}

Panel panel_by_runs(const Tracks& tracks) {
  const bool is_bundle = tracks.size() > 1;
  Panel panel{is_bundle ? fmt::format("{}: {} atoms, from {} to {}", tracks[0]->state,
                                      tracks.size(), tracks[0]->atom, tracks.back()->atom)
                        : tracks[0]->atom};
  for (const Track* track : tracks) {
    panel.range.widen(track->range);
    for (const Series& series : track->series) {
      Pen pen = Pen::number(series.run);
      if (is_bundle) {
        pen.width = 0.7;
        pen.opacity = std::clamp(5 / std::sqrt(static_cast<double>(tracks.size())), 0.25, 0.8);
      }
      panel.curves.push_back({track, &series, pen});
    }
  }
  return panel;
}

void add_panels_by_atoms(const Tracks& tracks, std::vector<Panel>& panels) {
  const auto first = static_cast<std::ptrdiff_t>(panels.size());
  for (const Track* track : tracks) {
    const auto has_room = [&](const Panel& panel) {
      return panel.curves.size() < most_pens_in_panel &&
             std::ranges::all_of(
                 panel.curves,
                 [&](const Panel::Curve& curve) {
                   return have_like_scales(curve.track->range, track->range);
                 });
    };
    const auto found = std::find_if(panels.begin() + first, panels.end(), has_room);
    Panel& panel = found == panels.end() ? panels.emplace_back() : *found;
    const Pen pen = Pen::number(panel.curves.size());
    panel.curves.push_back({track, &track->series.front(), pen});
    panel.legend.push_back({track->atom, pen});
    panel.range.widen(track->range);
  }
}

}  // namespace

std::vector<Panel> panels_of(const Figure& figure) {
  std::vector<Panel> panels;
  for (const Tracks& tracks : curves_by_state(figure)) {
    if (tracks.size() > most_atoms_apart) {
      panels.push_back(panel_by_runs(tracks));
    } else if (figure.runs.size() == 1) {
      add_panels_by_atoms(tracks, panels);
    } else {
      for (const Track* track : tracks) panels.push_back(panel_by_runs({track}));
    }
  }
  return panels;
}

}  // namespace ensue::picture
