// UTF-8 text as a terminal shows it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ensue {

/// Of the letters A to Z only.
std::string lower_case(std::string_view text);

/// A byte that is not UTF-8 counts as one.
std::size_t count_characters(std::string_view text);

/// Safe to print: a tab is spaces, and a control character or a stray byte is a mark.
std::string printable(std::string_view text);

/// The cells that printable text takes.
std::size_t width_of(std::string_view text);

/// Printable text in at most `width` cells. The middle gives way, as names differ at their ends.
std::string shortened(std::string_view text, std::size_t width);

/// The same, but it is the end that gives way.
std::string cut_short(std::string_view text, std::size_t width);

std::string repeated(std::string_view text, std::size_t count);

enum class Ink : std::uint8_t { bold, faint, error, warning, good, blue, orange, green, pink, sky };

/// The text as it is, unless `colour` is set.
std::string inked(std::string_view text, Ink ink, bool colour);

}  // namespace ensue
