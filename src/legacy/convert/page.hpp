// Lays out the new file like the old one: in its order, with its comments and its blank lines.
#pragma once

#include <string>
#include <vector>

#include "legacy/convert/glossary.hpp"

namespace ensue::legacy::convert {

struct Page {
  std::string text;
  /// Where each passage begins in the text, and what it stands for.
  std::vector<std::pair<std::size_t, Span>> origins;

  Span origin_of(std::size_t offset) const;
};

struct Contents {
  /// Those without a place in the old file join the declarations.
  std::vector<Passage> passages;
  /// They go before the first input or rule, which is at `first_use`.
  std::vector<Passage> declarations;
  Span first_use;
  std::string ending;
};

Page lay_out(const Sources& sources, const std::vector<Span>& comments, Contents contents);

/// A label such as `LP3` with which the comment above an entry begins; empty if there is none.
std::string label_before(const Sources& sources, const std::vector<Span>& comments, Span entry);

}  // namespace ensue::legacy::convert
