// Lowers rules, definitions and what `prev` remembers.
#pragma once

#include "engine/native/lower/timing.hpp"

namespace ensue::native {

/// Names the clause in any Obstacle that the work meets.
template <class Work>
void in_clause(const Clause& clause, const Work& work) {
  try {
    work();
  } catch (Obstacle& obstacle) {
    obstacle.clause = &clause;
    throw;
  } catch (const Error& error) {
    // Lowering evaluates what a run may never come to, so the error is not for it to raise.
    throw Obstacle{clause.span, error.what(), &clause};
  }
}

Question question_of(const Clause& clause);

void lower_rule(Expressions& expressions, States& states, const Rule& rule,
                const StepTiming& timing);
/// One that varies between runs, and so cannot be left to the timetable.
void lower_setting(Expressions& expressions, States& states, const Setting& setting,
                   NodeId is_active);
/// The definitions that it reads must have been lowered.
void lower_definition(Expressions& expressions, States& states, const Definition& definition);

/// Makes the cells of all memories, which `lower_memory` feeds later.
void open_memories(Expressions& expressions);
void lower_memory(Expressions& expressions, const Definition& definition);

}  // namespace ensue::native
