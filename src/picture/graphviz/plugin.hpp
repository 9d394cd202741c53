// The plug-in that holds Graphviz.
#pragma once

#include <string>

/// Lays out a graph in the DOT language. False if Graphviz fails; `svg` then holds its message.
/// Graphviz keeps its state in globals, so calls must not overlap.
extern "C" bool ensue_lay_out(const std::string& dot, std::string& svg);
