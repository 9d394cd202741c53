// Text on its way into SVG or HTML. Whatever comes from a model passes through here.
#pragma once

#include <string>
#include <string_view>

namespace ensue::picture {

/// For an element's text or a quoted attribute, in XML and HTML alike. It is one line.
std::string escaped(std::string_view text);
/// The same, keeping the line breaks.
std::string escaped_lines(std::string_view text);

/// About how wide the text is, in units of the font's size. It goes by DejaVu Sans, which is wider
/// than Helvetica and stands in for it on Linux.
double ems_of(std::string_view text);
/// Shortened in the middle until it is no wider than that.
std::string fitted(std::string_view text, double ems);

}  // namespace ensue::picture
