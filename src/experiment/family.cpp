#include "experiment/family.hpp"

#include "engine/choice.hpp"
#include "engine/native/native.hpp"
#include "inquiry/inquiry.hpp"
#include "inquiry/model_file.hpp"

namespace ensue::experiment {

Family::Family(const Study& study, const Batch& batch, std::size_t run,
               std::span<const std::size_t> free, bool has_seeds)
    : study_(study),
      has_seeds_(has_seeds),
      seed_(batch.seeds[run]),
      may_lower_(!is_leadsto(study.path) && study.engine != Engine::events) {
  try {
    specimen_.emplace(study, values_of(study, batch, run), free);
  } catch (const Error&) {
    may_lower_ = false;
  }
}

Lanes* Family::lanes(const Prospect& prospect) {
  const bool is_asked = study_.engine == Engine::native;
  const auto runs = static_cast<double>(prospect.runs);
  const double alone = runs * prospect.nanoseconds_alone;
  if (may_lower_ && (is_asked || alone > starting_llvm)) {
    try {
      if (!least_nanoseconds_) least_nanoseconds_ = least_native_time(Plan(specimen_->model));
      if (!is_asked && alone <= *least_nanoseconds_) return nullptr;
      may_lower_ = false;
      lanes_.emplace(study_, *specimen_, has_seeds_, seed_, prospect.runs);
    } catch (const Obstacle&) {
      may_lower_ = false;
    } catch (const Error&) {
      may_lower_ = false;
    }
  }
  if (!lanes_) return nullptr;
  const double together = (lanes_->nanoseconds_for_run() * runs) + compiling_time(lanes_->kernel());
  is_adopted_ = is_adopted_ || is_asked || together < alone;
  return is_adopted_ ? &*lanes_ : nullptr;
}

const Specimen* Family::specimen(const Batch& batch, std::size_t run) {
  return specimen_ && specimen_->take(values_of(study_, batch, run)) ? &*specimen_ : nullptr;
}

bool Family::is_large() const {
  constexpr std::size_t many_words = 100'000;
  if (!specimen_) return false;
  const Model& model = specimen_->model;
  std::size_t words = model.exprs.size() + (lanes_ ? lanes_->kernel().memory_bytes / 8 : 0);
  for (const Setting& setting : model.settings) words += setting.rows.size;
  return words > many_words;
}

}  // namespace ensue::experiment
