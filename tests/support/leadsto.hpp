// Runs .lt files in tests, and puts traces into a form that is easy to compare and to write down.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "legacy/tr/trace_file.hpp"

namespace ensue::testing {

using Lines = std::vector<std::string>;

Lines split(const std::string& text, char separator);
/// The first pair of lines that differ; empty if there is none.
std::string first_mismatch(const Lines& actual, const Lines& expected);

/// The .lt files of a folder under tests/leadsto, in order.
std::vector<std::filesystem::path> leadsto_files(const std::string& folder);
std::string contents_of(const std::filesystem::path& path);

std::string tr_text(const legacy::TraceFile& file);
/// The .tr file that running the text of an .lt file gives.
std::string run_lt(const std::string& text, const Overrides& overrides = {},
                   std::uint64_t seed = 0);

/// Sorted lines `ATOM TRUTH FROM TO` for the maximal ranges of a .tr file, without those that are
/// unknown or closed-world false. With several traces, each line begins with the name of its own.
/// Reals in atoms pass through `respell`, if it is given.
Lines ranges_in(const std::string& tr, const std::function<Value(Value)>& respell = {});

/// `LINE:COLUMN: message (suggestion)` for each diagnostic that `work` throws.
Lines errors_of(const Sources& sources, const std::function<void()>& work);
/// The same, for loading and running the text of an .lt file.
Lines lt_errors(const std::string& text, const Overrides& overrides = {});

}  // namespace ensue::testing
