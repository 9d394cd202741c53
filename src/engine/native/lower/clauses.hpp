// Lowers rules, definitions and what `prev` remembers.
#pragma once

#include "engine/native/lower/timing.hpp"

namespace ensue::native {

Question question_of(const Clause& clause);

void lower_rule(Expressions& expressions, States& states, const Rule& rule,
                const StepTiming& timing);
/// The definitions that it reads must have been lowered.
void lower_definition(Expressions& expressions, States& states, const Definition& definition);

/// Makes the cells of all memories, which `lower_memory` feeds later.
void open_memories(Expressions& expressions);
void lower_memory(Expressions& expressions, const Definition& definition);

}  // namespace ensue::native
