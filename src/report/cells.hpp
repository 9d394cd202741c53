// Numbers and times as the tables spell them, written in place because tables have millions.
#pragma once

#include <string>

#include "model/sorts.hpp"
#include "model/time.hpp"

namespace ensue {

/// The shortest text that reads back as the same number. A column of reals has only doubles.
void append_number(std::string& out, Value number, Type type = Type::any);
void append_time(std::string& out, const Clock& clock, Tick tick);

}  // namespace ensue
