#include "picture/figure.hpp"

#include <absl/container/flat_hash_map.h>

#include <cmath>

namespace ensue::picture {
namespace {

constexpr std::size_t most_runs = 12;
constexpr std::size_t most_tracks = 400;

Track::Look look_of(const Stroke& stroke) {
  if (stroke.heading->type == Type::truth) return Track::Look::truth;
  return stroke.is_curve() ? Track::Look::curve : Track::Look::names;
}

void extend(Track& track, const Stroke& stroke, const Sketch& sketch, std::size_t run_number) {
  const RecordedRun& run = sketch.run;
  absl::flat_hash_map<std::string, std::size_t> places;
  for (const std::string& name : track.names) places.try_emplace(name, places.size());
  const auto number_for = [&](Value value) {
    if (!value.is_definite()) return std::nan("");
    if (track.look != Track::Look::names) return value.as_real();
    const auto [place, is_new] = places.try_emplace(run.model->terms.text(value), places.size());
    if (is_new) track.names.push_back(place->first);
    return static_cast<double>(place->second);
  };
  Series series{run_number};
  if (stroke.is_thinned) {
    series.blur =
        run.clock.real(run.clock.end - run.clock.start) / static_cast<double>(sketch.slices);
  }
  for (const auto& [at, value] : stroke.changes) {
    series.times.push_back(run.clock.real(at));
    series.values.push_back(number_for(value));
  }
  track.series.push_back(std::move(series));
  track.range.widen(stroke.range);
}

}  // namespace

Range Figure::time() const {
  Range all;
  for (const Run& run : runs) all.widen(Range{run.start, run.end});
  return all;
}

void Figure::add(const Sketch& sketch, const std::string& name) {
  // A run with nothing to show, such as that of a file which only compares others, takes no pen.
  if (sketch.atoms == 0 || ++runs_made > most_runs) return;
  const auto& [model, own_name, clock, sampling] = sketch.run;
  runs.push_back({own_name.empty() ? name : own_name, clock.real(clock.start),
                  clock.real(clock.end),
                  clock.real(clock.step) * static_cast<double>(std::max<Tick>(sampling.every, 1))});
  const Strokes chosen = sketch.choose(most_tracks);
  for (const Stroke* stroke : chosen) {
    const Heading& heading = *stroke->heading;
    auto track = std::ranges::find_if(tracks, [&](const Track& known) {
      return known.atom == heading.name && known.look == look_of(*stroke);
    });
    if (track == tracks.end()) {
      track = tracks.insert(track, {heading.name, heading.state, look_of(*stroke)});
    }
    extend(*track, *stroke, sketch, runs.size() - 1);
  }
  lacks_atoms |= chosen.size() < sketch.atoms;
}

std::size_t FigureSketcher::lay_out(std::span<const Heading> headings, const Clock& /*clock*/) {
  // The atoms share a budget, which bounds the size of the file.
  const std::size_t atoms = std::clamp<std::size_t>(headings.size(), 1, most_tracks);
  return medium_ == Medium::paper ? std::clamp<std::size_t>(40'000 / atoms, 200, 1'000)
                                  : std::clamp<std::size_t>(40'000 / atoms, 250, 5'000);
}

}  // namespace ensue::picture
