// The files beside this one, which the build puts into the program.
#pragma once

#include <string_view>

namespace ensue::picture {

extern const std::string_view page_css;
extern const std::string_view figure_js;
extern const std::string_view live_js;

}  // namespace ensue::picture
