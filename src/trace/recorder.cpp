#include "trace/recorder.hpp"

#include "trace/recorder_method.hpp"
#include "trace/row_feed.hpp"

namespace ensue {
namespace {

class DirectMethod final : public Recorder::Method {
 public:
  using Method::Method;

  void begin(const Clock& clock) override {
    run_.clock = clock;
    Terms& terms = run_.model->terms;
    std::vector<Candidate> candidates;
    candidates.reserve(take_->selection.listed().size());
    for (const auto [state, term] : take_->selection.listed()) {
      if (term.as_term() >= candidate_of_.size()) candidate_of_.resize(term.as_term() + 1, none);
      if (candidate_of_[term.as_term()] != none) continue;
      candidate_of_[term.as_term()] = static_cast<std::uint32_t>(candidates.size());
      candidates.push_back(candidate_for(take_->selection, state, terms.arguments(term), term));
    }
    feed_.emplace(candidates, terms, sinks_, false);
    feed_->begin_run(run_);
  }

  ColumnId column(StateId state, Values arguments) override {
    if (!take_->selection.takes(state, arguments)) return none;
    const Value term = run_.model->terms.make(run_.model->states[state].name, arguments);
    const bool is_listed =
        term.as_term() < candidate_of_.size() && candidate_of_[term.as_term()] != none;
    return is_listed ? feed_->column_of(candidate_of_[term.as_term()]) : none;
  }

  void set(ColumnId column, Value value) override { feed_->set(column, canonical(value)); }
  void clear() override { feed_->clear(); }
  void hold(Tick from, Tick to) override { feed_->send(next_wanted(from), to); }
  void finish() override { feed_->end_run(); }
  void close() override { feed_->finish(); }

 private:
  std::vector<std::uint32_t> candidate_of_;  ///< By term.
  std::optional<RowFeed> feed_;
};

}  // namespace

Recorder::Recorder(Sampling sampling, std::vector<Sink*> sinks)
    : sampling_(sampling), sinks_(std::move(sinks)) {}

Recorder::~Recorder() = default;

Observer& Recorder::observe(Take take) {
  if (!method_) {
    const bool is_known = take.selection.is_all_listed() && take.name.empty();
    method_ = is_known ? std::make_unique<DirectMethod>(sampling_, sinks_)
                       : make_spooling_method(sampling_, sinks_);
  }
  method_->prepare(std::move(take));
  return *method_;
}

void Recorder::finish() { method_->close(); }

}  // namespace ensue
