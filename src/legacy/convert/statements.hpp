// Writes out the statements of the new file: its time, inputs and rules, and what it shows.
#pragma once

#include <vector>

#include "legacy/convert/states.hpp"

namespace ensue::legacy::convert {

struct Context {
  const Leadsto& file;
  Glossary& glossary;
  const Outline& outline;
  const States& states;
  const History& history;
  bool trusts_run;
};

/// `time`, `delay lambda`, the functions that the language lacks, the parameters and the sorts.
std::vector<Passage> preamble_of(const Context& context);
/// Throws an Error for a rule that would mean something else.
std::vector<Passage> statements_of(const Context& context);
/// The `show` statement for the file's display hints; empty if they ask for everything.
std::string show_statement(const Context& context);

}  // namespace ensue::legacy::convert
